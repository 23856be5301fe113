package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.FileKind;
import io.dredge.store.Secrets;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The deletion lists in PostgreSQL, in batches. */
@Component
class DeletionLists {
    /** What all batches of a list share. */
    record Heading(UUID list, UUID table, UUID owner, DeletionReason reason, Duration trashFor) {}

    /** @param due null while its list is incomplete */
    record Batch(long id, Heading heading, @Nullable Instant due) {
        boolean isDue(Instant now) {
            return due != null && !due.isAfter(now);
        }
    }

    private final JdbcClient jdbc;
    private final Secrets secrets;

    DeletionLists(JdbcClient jdbc, Secrets secrets) {
        this.jdbc = jdbc;
        this.secrets = secrets;
    }

    void add(Heading heading, FileKind kind, List<PendingDeletion> files) {
        jdbc.sql("""
                        insert into deletion_batch (list, table_key, owner, reason, trash_seconds, kind, files, waiting)
                        values (?, ?, ?, ?, ?, ?, ?, ?)""")
                .params(
                        heading.list(),
                        heading.table(),
                        heading.owner(),
                        heading.reason().name())
                .params(heading.trashFor().toSeconds(), kind.name())
                .param(seal(files))
                .param(files.size())
                .update();
    }

    void complete(UUID list, Instant due) {
        jdbc.sql("update deletion_batch set due_at = ? where list = ?")
                .params(due.atOffset(ZoneOffset.UTC), list)
                .update();
    }

    void withdraw(UUID list) {
        jdbc.sql("delete from deletion_batch where list = ? and files is not null")
                .param(list)
                .update();
    }

    void withdrawAll(UUID table, UUID owner) {
        jdbc.sql("update deletion_batch set files = null, waiting = 0 where table_key = ? and owner = ?")
                .params(table, owner)
                .update();
    }

    /** The batches of a table that still hold files. */
    List<Batch> open(UUID table) {
        return jdbc.sql("""
                        select id, list, owner, reason, trash_seconds, due_at from deletion_batch
                        where table_key = ? and files is not null order by id""")
                .param(table)
                .query((row, number) -> {
                    OffsetDateTime due = row.getObject("due_at", OffsetDateTime.class);
                    Heading heading = new Heading(
                            row.getObject("list", UUID.class),
                            table,
                            row.getObject("owner", UUID.class),
                            DeletionReason.valueOf(row.getString("reason")),
                            Duration.ofSeconds(row.getLong("trash_seconds")));
                    return new Batch(row.getLong("id"), heading, due == null ? null : due.toInstant());
                })
                .list();
    }

    List<PendingDeletion> files(Batch batch) {
        return jdbc.sql("select files from deletion_batch where id = ? and files is not null")
                .param(batch.id())
                .query((row, number) -> PendingDeletion.unpack(secrets.open(row.getBytes(1))))
                .optional()
                .orElse(List.of());
    }

    void record(Batch batch, List<PendingDeletion> removed, int reachable, List<PendingDeletion> left) {
        jdbc.sql("""
                        update deletion_batch set files = :files, waiting = :left, removed = removed + :removed,
                            removed_bytes = removed_bytes + :bytes, reachable = reachable + :reachable,
                            changed_at = now()
                        where id = :id and waiting = :left + :removed + :reachable""")
                .param("files", seal(left))
                .param("left", left.size())
                .param("removed", removed.size())
                .param(
                        "bytes",
                        removed.stream().mapToLong(PendingDeletion::bytes).sum())
                .param("reachable", reachable)
                .param("id", batch.id())
                .update();
    }

    void shorten(Batch batch, List<PendingDeletion> left) {
        jdbc.sql("update deletion_batch set files = ?, waiting = ? where id = ?")
                .param(seal(left))
                .params(left.size(), batch.id())
                .update();
    }

    DeletionProgress summary(UUID table, UUID owner, DeletionReason reason, Optional<String> failure) {
        Object[] key = {table, owner, reason.name()};
        String rows = " from deletion_batch where table_key = ? and owner = ? and reason = ? and due_at is not null";
        Map<FileKind, Long> removed = new EnumMap<>(FileKind.class);
        jdbc.sql("select kind, sum(removed)" + rows + " group by kind")
                .params(key)
                .query(row -> {
                    removed.put(FileKind.valueOf(row.getString(1)), row.getLong(2));
                });
        return jdbc.sql("select sum(removed_bytes), sum(reachable), sum(waiting),"
                        + " min(due_at) filter (where waiting > 0)" + rows)
                .params(key)
                .query((row, number) -> new DeletionProgress(
                        removed,
                        row.getLong(1),
                        row.getLong(2),
                        row.getLong(3),
                        Optional.ofNullable(row.getObject(4, OffsetDateTime.class))
                                .map(OffsetDateTime::toInstant),
                        failure))
                .single();
    }

    private byte @Nullable [] seal(List<PendingDeletion> files) {
        return files.isEmpty() ? null : secrets.seal(PendingDeletion.pack(files));
    }
}
