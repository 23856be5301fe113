package io.dredge.hudi.erasure;

import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.hudi.state.ReadableVersions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The history that an erasure takes. Hudi's old slices cannot be rewritten, so every version goes that needs one that
 * holds someone. So do those before it, since a table can only say from where on it may be read.
 *
 * @param savepoints those that need such a slice
 * @param versions the others that go, oldest first
 */
record HudiHistoryLoss(List<String> savepoints, List<String> versions) {
    static HudiHistoryLoss of(HudiTableState table, Collection<ReadableVersions.Span> holding) {
        ReadableVersions all = table.versions();
        Predicate<String> holds = version -> holding.stream().anyMatch(all.neededBy(List.of(version)));
        String last = all.ids().descendingSet().stream()
                .filter(id -> !all.savepoints().contains(id))
                .filter(holds)
                .findFirst()
                .orElse("");
        return new HudiHistoryLoss(
                all.savepoints().stream().filter(holds).toList(),
                all.ids().headSet(last, true).stream()
                        .filter(id -> !all.savepoints().contains(id))
                        .toList());
    }

    /** The versions that stay, of which the newest is always one. */
    Set<String> kept(HudiTableState table) {
        Set<String> kept = new HashSet<>(table.versions().ids());
        versions.forEach(kept::remove);
        kept.add(table.head().orElseThrow());
        return kept;
    }

    @Nullable
    String obstacle(IdentitySearch search) {
        return savepoints.isEmpty() || search.mayDropPins()
                ? null
                : "The savepoint " + String.join(", ", savepoints)
                        + " holds the person. Remove it, or let erasure do so with the policy erasure.dropSavepoints";
    }

    void requireAllowed(IdentitySearch search) {
        String obstacle = obstacle(search);
        if (obstacle != null) {
            throw new DredgeException(ErrorCode.UNSUPPORTED, obstacle);
        }
    }

    List<String> inWords(IdentitySearch search) {
        List<String> words = new ArrayList<>();
        if (!versions.isEmpty()) {
            words.add("Time travel to, and incremental reads from, the " + versions.size() + " versions up to "
                    + versions.get(versions.size() - 1));
            words.add("A stream that has not passed those versions when the grace ends must start again. Incremental"
                    + " reads show no row for the erasure, so copies downstream need their own");
        }
        if (search.mayDropPins()) {
            savepoints.forEach(savepoint -> words.add("The savepoint " + savepoint));
        }
        return words;
    }
}
