package io.dredge.core.erasure.state;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The doubts that privacy officers have confirmed, for the requests of one batch. */
public final class Confirmations {
    private final Map<String, Long> rowsByKey = new HashMap<>();
    private final Set<UUID> withoutKeys;

    /** @param withoutKeys the requests that an earlier release confirmed, which did not note for what */
    public Confirmations(Map<UUID, List<String>> stored, Set<UUID> withoutKeys) {
        this.withoutKeys = withoutKeys;
        stored.forEach((request, doubts) -> doubts.forEach(doubt -> {
            int colon = doubt.indexOf(':');
            rowsByKey.merge(request + doubt.substring(colon + 1), Long.parseLong(doubt.substring(0, colon)), Math::max);
        }));
    }

    public boolean covers(UUID request, ErasureDoubt doubt) {
        return rowsByKey.getOrDefault(request + doubt.key(), -1L) >= doubt.rows();
    }

    /** For the only doubts that the first release raised, which it knew by their text or not at all. */
    public boolean coversImplausible(UUID request, ErasureDoubt doubt) {
        return covers(request, doubt)
                || withoutKeys.contains(request)
                || covers(request, ErasureDoubt.ofText(doubt.text()));
    }
}
