package io.dredge.core.erasure.state;

import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.state.TableErasure.Deletions;
import io.dredge.core.erasure.state.TableErasure.Sweep;
import io.dredge.core.erasure.state.TableState.Obstacle;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What can happen to a table's erasure. {@link TableTransitions} says what follows from each. */
public sealed interface TableEvent {
    // The orchestrator reports these, while no job is working on the table.

    /** @param types those that the batch looks for */
    record Redeclared(String table, PrivacyDeclaration declaration, Set<String> types) implements TableEvent {}

    record Undeclared(boolean stillManaged) implements TableEvent {}

    /** Links have added identities of these types to the batch. */
    record LinksFollowed(Set<String> types) implements TableEvent {}

    /** After the batch began to erase, these requests gave up linked identities of these types. */
    record LinksSkipped(Map<UUID, List<String>> types) implements TableEvent {}

    /** The batch's searches are over, and it may erase. */
    record Released() implements TableEvent {}

    /** Some table of the batch is blocked. */
    record BatchDelayed() implements TableEvent {}

    /** @param files the ids of all that privacy officers have decided about in this batch */
    record FilesAnswered(Set<String> files) implements TableEvent {}

    record JobSucceeded() implements TableEvent {}

    /** @param lasting trying again at once cannot help */
    record JobFailed(String reason, boolean lasting, boolean tablePurged) implements TableEvent {}

    // The table's job reports these.

    /** The declaration has been brought up to date with the table's schema. */
    record SchemaFollowed(PrivacyDeclaration declaration, List<String> columns) implements TableEvent {}

    record Searched(
            SearchResult result,
            Map<UUID, List<NamedIdentity>> linked,
            Map<UUID, List<ErasureDoubt>> doubts,
            Map<UUID, List<NamedIdentity>> sharedLinks,
            List<AffectedFile> preview,
            @Nullable Obstacle foreseen)
            implements TableEvent {}

    /** The table has no rows to search, and the final check deals with what is left in its folder. */
    record FoundPurged(List<AffectedFile> preview) implements TableEvent {}

    /** Rows that may be another person's have arrived since the search. */
    record DoubtRaised() implements TableEvent {}

    /** @param graceEnds is null if some files could not be rewritten, and have to be tried again */
    record Committed(
            UUID job, Map<UUID, Share> removed, @Nullable Instant graceEnds) implements TableEvent {}

    record CheckBegan() implements TableEvent {}

    record HistoryDropped() implements TableEvent {}

    record HistorySettled() implements TableEvent {}

    record DeletionsChanged(Deletions deletions) implements TableEvent {}

    record Swept(Sweep sweep) implements TableEvent {}

    /** One of the final check's searches has ended. */
    record Checked(SearchResult result, Instant began) implements TableEvent {}

    /** The final check has nothing left to do. */
    record Verified(boolean tablePurged) implements TableEvent {}

    /** Nothing is wrong, but readers or a writer need more time. */
    record Postponed(Instant until) implements TableEvent {}

    record Obstructed(Obstacle obstacle) implements TableEvent {}
}
