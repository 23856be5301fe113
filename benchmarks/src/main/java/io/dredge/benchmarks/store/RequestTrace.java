package io.dredge.benchmarks.store;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The requests that a store answered in some period. */
public record RequestTrace(List<Entry> requests) {
    /**
     * @param target the bucket and the key or the listed prefix
     * @param bytes the bodies of the request and of its answer together
     * @param start in the terms of {@link System#nanoTime}, as {@code end} is
     */
    public record Entry(RequestKind kind, String target, int status, long bytes, long start, long end) {}

    public RequestTrace {
        requests =
                requests.stream().sorted(Comparator.comparingLong(Entry::start)).toList();
    }

    public Map<RequestKind, Long> counts() {
        return requests.stream()
                .collect(Collectors.groupingBy(
                        Entry::kind, () -> new EnumMap<>(RequestKind.class), Collectors.counting()));
    }

    public long bytes() {
        return requests.stream().mapToLong(Entry::bytes).sum();
    }

    /**
     * The most requests of which each began after the one before it had ended. No more than these can have waited for
     * each other. A client that is short of CPU makes the estimate too high, and a longer latency corrects that.
     */
    public int longestChain() {
        int length = 0;
        long end = Long.MIN_VALUE;
        for (Entry request :
                requests.stream().sorted(Comparator.comparingLong(Entry::end)).toList()) {
            if (request.start() >= end) {
                length++;
                end = request.end();
            }
        }
        return length;
    }

    /** A line for each request: its start and end in milliseconds, its kind, status, bytes and target. */
    public String dump() {
        return requests.stream()
                .map(request -> String.format(
                        Locale.ROOT,
                        "%7d %7d %-15s %d %9d %s%n",
                        (request.start() - requests.get(0).start()) / 1_000_000,
                        (request.end() - requests.get(0).start()) / 1_000_000,
                        request.kind(),
                        request.status(),
                        request.bytes(),
                        request.target()))
                .collect(Collectors.joining());
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%,d requests %s, %.1f MB, longest chain %d",
                requests.size(),
                counts(),
                bytes() / 1e6,
                longestChain());
    }
}
