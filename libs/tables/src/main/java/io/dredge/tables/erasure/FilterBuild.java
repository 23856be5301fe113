package io.dredge.tables.erasure;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.StoredFilters;
import io.dredge.core.erasure.TableSearch.FilterUpdate;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.tables.erasure.FilterFingerprints.Fingerprint;
import io.dredge.tables.erasure.GroupedSearch.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Builds the filters that a table's files lack, and removes those that no file has any more. It scans each file as a
 * thorough search does, and records the look-ups, so a filter covers exactly what a search would have compared.
 */
final class FilterBuild<F> {
    /** These bound the memory of the scans that run together, and the work that an interruption loses. */
    private static final int FILES_AT_ONCE = 256;

    private static final long BYTES_AT_ONCE = 64 << 20;

    /** Lets 16 small files be scanned at once and not 64, since a build shares the processors with the worker's jobs. */
    private static final long LEAST_WEIGHT = 2 << 20;

    private record Lacking<F>(Entry<F> entry, Fingerprint fingerprint) {}

    private final FilterableFiles<F> files;
    private final StoredFilters stored;
    private final FilterCrypto crypto;
    private final FilterFingerprints fingerprints;
    private final FilterInventory inventory;
    private final FileStamps stamps;
    private final List<Lacking<F>> pending = new ArrayList<>();
    private final AtomicLong unreadable = new AtomicLong();
    private long pendingBytes;
    private long built;
    private boolean stopped;

    FilterBuild(FilterableFiles<F> files, StoredFilters stored) {
        this.files = files;
        this.stored = stored;
        crypto = new FilterCrypto(stored);
        fingerprints = new FilterFingerprints(files, crypto);
        inventory = new FilterInventory(stored);
        stamps = new FileStamps(files.storage(), files.folders());
    }

    void add(Entry<F> entry) {
        files.describe(entry.file())
                .filter(description ->
                        FilterFingerprints.canCover(files.search().declaration()))
                .flatMap(description -> fingerprints.of(description, stamps))
                .filter(fingerprint -> inventory.claim(fingerprint).isEmpty() && !stopped)
                .ifPresent(fingerprint -> {
                    pending.add(new Lacking<>(entry, fingerprint));
                    pendingBytes += entry.bytes();
                });
        if (pending.size() >= FILES_AT_ONCE || pendingBytes >= BYTES_AT_ONCE) {
            buildPending();
        }
    }

    /** Follows the last of the table's files. */
    FilterUpdate finish() {
        inventory.removeUnclaimed();
        if (!pending.isEmpty()) {
            buildPending();
        }
        return new FilterUpdate(built, unreadable.get());
    }

    private void buildPending() {
        try {
            stamps.awaitNextTick();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DredgeException(ErrorCode.UNAVAILABLE, "The work was interrupted", e);
        }
        Map<Long, byte[]> filters = new ConcurrentHashMap<>();
        ParallelCalls.forEachRead(
                pending, file -> Math.max(LEAST_WEIGHT, file.entry().bytes()), file -> build(file, filters));
        stopped = !stored.add(filters);
        built += stopped ? 0 : filters.size();
        pending.clear();
        pendingBytes = 0;
    }

    private void build(Lacking<F> file, Map<Long, byte[]> filters) {
        FilterWriter writer = new FilterWriter(crypto, file.entry().bytes());
        IdentitySearch search = files.search();
        IdentitySearch recording =
                IdentitySearch.recording(search.declaration(), search.subjects().phones(), writer);
        SearchResultCollector results = new SearchResultCollector();
        long scanned;
        try {
            scanned = files.thoroughSearch(recording).scan(List.of(file.entry().file()), results);
        } catch (RuntimeException e) {
            // The file stays without a filter, so an erasure reads it and reports what is wrong.
            scanned = 0;
        }
        SearchResult found = results.findings(new SearchResult.Coverage("", 0, List.of(), scanned));
        if (scanned == file.entry().count() && !found.foundAnyone()) {
            filters.put(file.fingerprint().id(), writer.finish(found.stored().rows(), file.fingerprint()));
        } else {
            unreadable.incrementAndGet();
        }
    }
}
