package io.dredge.tables.erasure;

import io.dredge.core.erasure.StoredFilters;
import io.dredge.tables.erasure.FilterFingerprints.Fingerprint;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The filters that a table has, and which of them have been claimed by one of its files. */
final class FilterInventory {
    private final StoredFilters stored;
    private final StoredFilters.Inventory all;
    private final BitSet claimed = new BitSet();

    FilterInventory(StoredFilters stored) {
        this.stored = stored;
        all = stored.inventory();
    }

    boolean isEmpty() {
        return all.ids().length == 0;
    }

    /** The layout of the filter that is stored for this fingerprint. It is not valid if the filter must not be used. */
    Optional<FilterLayout> claim(Fingerprint fingerprint) {
        int at = Arrays.binarySearch(all.ids(), fingerprint.id());
        if (at < 0) {
            return Optional.empty();
        }
        claimed.set(at);
        return Optional.of(new FilterLayout(all.lengths()[at]));
    }

    void removeUnclaimed() {
        List<Long> unclaimed = IntStream.range(0, all.ids().length)
                .filter(at -> !claimed.get(at))
                .mapToObj(at -> all.ids()[at])
                .toList();
        if (!unclaimed.isEmpty()) {
            stored.remove(unclaimed);
        }
    }
}
