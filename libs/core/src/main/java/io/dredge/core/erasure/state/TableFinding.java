package io.dredge.core.erasure.state;

import io.dredge.core.erasure.PrivacyDeclaration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one search found of a request's people in a table.
 *
 * @param state the table's state at that search, if it is known
 */
public record TableFinding(
        PrivacyDeclaration declaration, @Nullable String state, Share found) {
    static final String BLANKING_NARROWED = "The person was found, and not erased from some columns: the table's"
            + " blanking was changed to leave them out before the erasure was finished";
    static final String NOT_COMPARABLE = "The person was found, and may not be wholly erased: the declarations were"
            + " narrowed before the erasure was finished, and Dredge cannot tell that it has erased the same rows";

    /** What an erasure leaves of this finding if it goes by a later search, under a narrower declaration. */
    public Optional<String> leftBy(TableFinding later) {
        if (found.files() == 0) {
            return Optional.empty();
        }
        if (found.exceeds(later.found)) {
            return Optional.of(TableReport.WITHDRAWN);
        }
        if (!WithdrawnFindings.clearsAsMuch(later.declaration, declaration)) {
            return Optional.of(BLANKING_NARROWED);
        }
        // Equal counts mean the same rows only if neither new columns nor new files can have made up for lost ones.
        boolean sameRows = state != null
                && state.equals(later.state)
                && found.equals(later.found)
                && WithdrawnFindings.searchesAsMuch(
                        declaration,
                        later.declaration,
                        later.declaration.identities().keySet());
        return sameRows ? Optional.empty() : Optional.of(NOT_COMPARABLE);
    }
}
