package io.dredge.core.history;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request for a few rows.
 *
 * @param columns the columns to show, or none for all
 * @param where a SQL predicate
 */
public record PreviewQuery(List<String> columns, @Nullable String where, int limit) {
    public static final int MOST_ROWS = 1_000;

    /** @param more whether rows that match were left out */
    public record Rows(List<Shape.Column> columns, List<List<@Nullable Object>> rows, boolean more) {}

    public PreviewQuery {
        columns = List.copyOf(columns);
        if (limit < 1 || limit > MOST_ROWS) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST, "'limit' is from 1 to " + MOST_ROWS + ", not " + limit);
        }
    }
}
