package io.dredge.core.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.history.Rollback;
import io.dredge.core.history.Version;
import io.dredge.core.table.Table;
import io.dredge.core.table.VersionTimeline;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A rollback or an undo as a user asks for it. Its target is worked out only once the job holds the table, since the job
 * that it waited for may have expired versions.
 *
 * @param version the target, or the compaction to undo, which by default is the newest
 * @param requestedAt the table's version when the request was made
 */
public record RollbackRequest(
        boolean undo,
        @Nullable String version,
        @Nullable String time,
        @Nullable String requestedAt) {
    /**
     * @param target the version to go back to, or the compaction to undo
     * @param difference from the previous version to the target; null for an undo
     */
    public record Resolved(Version target, String previousVersion, VersionTimeline.@Nullable Difference difference) {
        public Rollback on(Table table) {
            return difference == null
                    ? table.history().undoOf(target.version())
                    : table.history().rollbackTo(target.version());
        }
    }

    /** @param version what is current after the commit; null in a dry run */
    public record Result(Resolved change, @Nullable String version) {}

    public Resolved resolve(Table table) {
        VersionTimeline timeline = new VersionTimeline(table);
        if (undo) {
            return new Resolved(
                    compaction(table, timeline),
                    timeline.resolve(VersionTimeline.CURRENT).version(),
                    null);
        }
        Version target = version != null ? timeline.resolve(version) : timeline.asOf(Objects.requireNonNull(time));
        Version previous = timeline.resolve(VersionTimeline.CURRENT);
        return new Resolved(target, previous.version(), timeline.difference(previous, target));
    }

    public Result dryRun(Table table) {
        Resolved change = resolve(table);
        change.on(table).check();
        return new Result(change, null);
    }

    private Version compaction(Table table, VersionTimeline timeline) {
        Version compaction = version != null
                ? timeline.resolve(version)
                : timeline.lineage(timeline.resolve(VersionTimeline.CURRENT))
                        .filter(Version::compacts)
                        .findFirst()
                        .orElseThrow(() -> new DredgeException(
                                ErrorCode.VERSION_NOT_FOUND,
                                "The retained history of " + table.ref().id() + " has no compaction"));
        if (!compaction.compacts()) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST, "Version " + compaction.version() + " is not a compaction");
        }
        return compaction;
    }
}
