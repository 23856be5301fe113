package io.dredge.store.erasure;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one request found and did in one table. It holds no identifier and no path.
 *
 * @param action {@code delete} or {@code blank}
 * @param columns those searched
 * @param found what the first search met
 * @param rowsRemoved deleted or blanked, counted once for each file that stored them
 * @param filesDestroyed of every kind, for the whole batch that the request was in
 * @param losses what the erasure takes from the table, other than the person
 * @param waitsUntil the end of the grace for readers
 * @param notes what the last pass could not vouch for
 * @param notErased where the person was found and can still be read
 */
public record TableReport(
        String table,
        TableProgress.Step step,
        String action,
        List<String> columns,
        Share found,
        long rowsRemoved,
        long currentRowsRemoved,
        long filesRewritten,
        long filesDestroyed,
        List<String> losses,
        @Nullable String obstacle,
        @Nullable Instant waitsUntil,
        @Nullable Instant destroyedAt,
        @Nullable Instant checkedAt,
        List<String> versionsChecked,
        long filesChecked,
        List<String> notes,
        List<String> notErased) {
    static final String WITHDRAWN = "The person was found, and not erased: the table's declaration was withdrawn or"
            + " narrowed, or the table left Dredge, before the erasure was finished";

    /** A report that an earlier release stored lacks {@code notErased}. */
    public TableReport {
        notErased = Objects.requireNonNullElse(notErased, List.of());
    }

    /** This report of a search, for a table that the erasure never reached. */
    public TableReport withdrawn() {
        return new TableReport(
                table,
                TableProgress.Step.DONE,
                action,
                columns,
                found,
                0,
                0,
                0,
                0,
                List.of(),
                null,
                null,
                null,
                null,
                List.of(),
                0,
                List.of(),
                List.of(WITHDRAWN));
    }

    /** This report, for a table in which the person had been found under a wider declaration. */
    public TableReport narrowed(Share foundBefore, List<String> left) {
        return new TableReport(
                table,
                step,
                action,
                columns,
                foundBefore,
                rowsRemoved,
                currentRowsRemoved,
                filesRewritten,
                filesDestroyed,
                losses,
                obstacle,
                waitsUntil,
                destroyedAt,
                checkedAt,
                versionsChecked,
                filesChecked,
                notes,
                Stream.concat(left.stream(), notErased.stream()).distinct().toList());
    }

    /** What the reports say was not erased, each statement with its table. */
    public static List<String> notErasedIn(List<TableReport> reports) {
        return reports.stream()
                .flatMap(report -> report.notErased().stream().map(statement -> report.table() + ": " + statement))
                .toList();
    }
}
