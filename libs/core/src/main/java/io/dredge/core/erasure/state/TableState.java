package io.dredge.core.erasure.state;

import io.dredge.core.erasure.SearchResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where an erasure stands in one table. The records' names are stored.
 *
 * <pre>
 * Searching ─▶ Found ─▶ Erasing ─▶ WaitingForReaders ─▶ Verifying ─▶ Done
 * </pre>
 */
public sealed interface TableState {
    /** @param doubts those of an earlier search, which stand until this one succeeds */
    record Searching(Doubts doubts) implements TableState {}

    /**
     * The table waits for the batch's other searches.
     *
     * @param preview what a dry run says of the table's files
     * @param foreseen what will block the table once the batch begins to erase
     */
    record Found(
            Doubts doubts,
            List<AffectedFile> preview,
            @Nullable Obstacle foreseen) implements TableState {}

    record Erasing() implements TableState {}

    /** The rewrite is committed, and queries and streams may still need what it replaced. */
    record WaitingForReaders(Instant until) implements TableState {}

    /**
     * Replaced files are destroyed, and the final check reads the table's storage.
     *
     * @param clean is set once a thorough search has found nobody
     */
    record Verifying(@Nullable CleanSearch clean, Instant notBefore) implements TableState {}

    /** @param coverage is null for a table that was purged, of which only the folder was left to search */
    record Done(SearchResult.@Nullable Coverage coverage, Instant checkedAt) implements TableState {}

    /** The table no longer declares any of the batch's types, or is no longer managed. Nothing more is done to it. */
    record Withdrawn() implements TableState {}

    /** A table stays blocked while its job is tried again, until that job gets past the obstacle. */
    record Blocked(Obstacle obstacle, TableState resume, Instant retryAt) implements TableState {}

    /**
     * @param legalHold there is no point in trying again while the table has a hold
     * @param tooLargeIn the circumstances in which the job was too large, and in which it is seldom tried again
     */
    record Obstacle(
            String reason, boolean legalHold, @Nullable String tooLargeIn) {
        public Obstacle(String reason, boolean legalHold) {
            this(reason, legalHold, null);
        }
    }

    record CleanSearch(SearchResult.Coverage coverage, Instant at) {}

    /**
     * What each request has to ask a privacy officer.
     *
     * @param ofLinks those of the search that found the links, which the next search does not repeat
     * @param sharedLinks the linked identities that other people have too, which the open doubts ask about
     */
    record Doubts(
            Map<UUID, List<ErasureDoubt>> ofLinks,
            Map<UUID, List<ErasureDoubt>> open,
            Map<UUID, List<NamedIdentity>> sharedLinks) {
        public static final Doubts NONE = new Doubts(Map.of(), Map.of(), Map.of());
    }

    default TableState unblocked() {
        return this instanceof Blocked blocked ? blocked.resume() : this;
    }
}
