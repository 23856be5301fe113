package io.dredge.core.inspection;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** How badly files' ranges of one column overlap. */
public final class RangeOverlap {
    public record Range<T>(T lower, T upper) {}

    private RangeOverlap() {}

    /** The share of pairs of files whose ranges share more than an end: 0 when sorted, and near 1 in random order. */
    public static <T> double of(List<Range<T>> ranges, Comparator<? super T> order) {
        if (ranges.size() < 2) {
            return 0;
        }
        List<Range<T>> byStart = ranges.stream()
                .sorted(Comparator.<Range<T>, T>comparing(Range::lower, order).thenComparing(Range::upper, order))
                .toList();
        PriorityQueue<T> openUntil = new PriorityQueue<>(order);
        long pairs = 0;
        for (Range<T> range : byStart) {
            while (!openUntil.isEmpty() && order.compare(openUntil.peek(), range.lower()) <= 0) {
                openUntil.poll();
            }
            pairs += openUntil.size();
            openUntil.add(range.upper());
        }
        return 2.0 * pairs / ranges.size() / (ranges.size() - 1);
    }
}
