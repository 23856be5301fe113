package io.dredge.core.erasure.state;

import io.dredge.core.erasure.PrivacyDeclaration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What had been found in a table, and not yet erased, when its declaration was withdrawn in whole or in part.
 *
 * @param state the table's state at the search, if it is known
 * @param uncounted someone was in its metadata or in an unreferenced file, which is not counted by request
 */
public record WithdrawnFindings(
        PrivacyDeclaration declaration, @Nullable String state, Map<UUID, Share> found, boolean uncounted) {

    /** Whether an erasure of these types under {@code later} removes all that it would under {@code earlier}. */
    public static boolean covers(PrivacyDeclaration later, PrivacyDeclaration earlier, Set<String> types) {
        return searchesAsMuch(later, earlier, types) && clearsAsMuch(later, earlier);
    }

    /** Whether a search under {@code later} looks in every column in which {@code earlier} declares these types. */
    public static boolean searchesAsMuch(PrivacyDeclaration later, PrivacyDeclaration earlier, Set<String> types) {
        return earlier.identities().entrySet().stream()
                .filter(type -> types.contains(type.getKey()))
                .allMatch(type -> later.identities()
                        .getOrDefault(type.getKey(), List.of())
                        .containsAll(type.getValue()));
    }

    /** Whether {@code later} takes as much from a row that it finds. Deleting the row takes more than any blanking. */
    static boolean clearsAsMuch(PrivacyDeclaration later, PrivacyDeclaration earlier) {
        return later.blanked().isEmpty()
                || (!earlier.blanked().isEmpty() && later.columnsToBlank().containsAll(earlier.columnsToBlank()));
    }

    TableFinding of(UUID request) {
        return new TableFinding(declaration, state, found.getOrDefault(request, Share.NONE));
    }
}
