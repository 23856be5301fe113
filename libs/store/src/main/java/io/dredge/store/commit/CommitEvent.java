package io.dredge.store.commit;

import io.dredge.store.Json;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A change to a table, on {@link KafkaTopics#COMMITS}. It holds ids alone, as Kafka is out of an erasure's reach.
 *
 * @param sequence rises by one with each of the table's events
 * @param version the main branch's version after the change, if the change set one
 * @param added the versions that the change added, on any branch
 * @param job the job that made the change, if one did
 * @param by the caller that made it, as the audit trail names it
 */
public record CommitEvent(
        UUID tableKey,
        long sequence,
        Kind kind,
        @Nullable String version,
        List<String> added,
        @Nullable UUID job,
        String by,
        Instant at) {

    public enum Kind {
        CREATED,
        COMMITTED,
        /** Versions kept their ids but not their files, so nothing cached about the table holds. */
        HISTORY_REWRITTEN,
        RENAMED,
        DROPPED,
        RESTORED,
        /** Dredge no longer knows the table. This is its last event. */
        FORGOTTEN
    }

    public CommitEvent {
        added = List.copyOf(added);
    }

    public static CommitEvent parse(String json) {
        return Json.MAPPER.readValue(json, CommitEvent.class);
    }
}
