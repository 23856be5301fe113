package io.dredge.coordinator.attached;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.coordinator.namespace.CatalogNames;
import io.dredge.coordinator.namespace.LocationAllocator;
import io.dredge.coordinator.queue.ManagedTableStore;
import io.dredge.coordinator.rest.CatalogJson;
import io.dredge.coordinator.table.TableRegistry;
import io.dredge.core.access.Caller;
import io.dredge.core.commit.JobFence;
import io.dredge.core.table.Writers;
import io.dredge.iceberg.attached.ExternalCatalog;
import io.dredge.iceberg.attached.ObservedMetadata;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.service.attached.AttachedTables;
import io.dredge.service.events.CommitEvent;
import io.dredge.store.erasure.LegalHolds;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Records attached tables, with the events that Dredge's own tables have. A change needs a transaction. */
@Component
record AttachedTableStore(JdbcClient jdbc, ManagedTableStore rows, TableRegistry registry, LegalHolds holds) {

    /** What is kept of a metadata file, so that thousands of tables need not be in memory at once. */
    record Reading(
            String identity,
            ObservedMetadata seen,
            String location,
            String extraFolders,
            long updatedMillis,
            @Nullable String version,
            List<String> added) {

        static Reading of(TableMetadata table, Instant at, long knownUntilMillis) {
            return new Reading(
                    ExternalCatalog.identity(table),
                    new ObservedMetadata(table.metadataFileLocation(), at),
                    table.location(),
                    new String(CatalogJson.write(IcebergCleanup.extraFolders(table)), UTF_8),
                    table.lastUpdatedMillis(),
                    table.currentSnapshot() == null
                            ? null
                            : Long.toString(table.currentSnapshot().snapshotId()),
                    table.snapshots().stream()
                            .filter(snapshot -> snapshot.timestampMillis() > knownUntilMillis)
                            .map(snapshot -> Long.toString(snapshot.snapshotId()))
                            .toList());
        }
    }

    List<KnownTable> of(UUID catalog) {
        return where("a.catalog_key = ?", catalog);
    }

    Optional<KnownTable> find(UUID table) {
        return where("a.table_key = ?", table).stream().findFirst();
    }

    void add(Caller by, UUID catalogKey, String catalog, TableIdentifier name, Writers writers, Reading table) {
        UUID key = UUID.randomUUID();
        jdbc.sql("""
                        insert into managed_table (key, id, catalog, namespace, name, format, writers, by_location,
                            location, folder, extra_folders, committed_at)
                        values (?, ?, ?, ?, ?, 'ICEBERG', ?, true, ?, ?, ?::jsonb, least(now(), to_timestamp(? / 1000.0)))""")
                .params(
                        key,
                        catalog + "." + name,
                        catalog,
                        CatalogNames.levels(name.namespace()),
                        name.name(),
                        writers.name())
                .params(
                        table.location(),
                        LocationAllocator.of(table.location()),
                        table.extraFolders(),
                        table.updatedMillis())
                .update();
        jdbc.sql("insert into attached_table values (?, ?, ?, ?, ?, ?)")
                .params(key, catalogKey, table.identity(), table.seen().metadataLocation(), table.updatedMillis())
                .param(table.seen().at().atOffset(ZoneOffset.UTC))
                .update();
        rows.changed(key, ManagedTableStore.Change.of(CommitEvent.Kind.CREATED, by));
    }

    /** Does nothing if a newer reading, or a move, got there first. */
    void committed(Caller by, KnownTable before, Reading table, @Nullable JobFence fence) {
        int changed = jdbc.sql("""
                        update attached_table set metadata_location = ?, updated_ms = ?, seen_at = ?
                        where table_key = ? and metadata_location = ? and moving_to is null""")
                .params(
                        table.seen().metadataLocation(),
                        table.updatedMillis(),
                        table.seen().at().atOffset(ZoneOffset.UTC))
                .params(before.key(), before.seen().metadataLocation())
                .update();
        if (changed == 1
                && !table.seen().metadataLocation().equals(before.seen().metadataLocation())) {
            jdbc.sql("""
                            update managed_table set location = ?, folder = ?, extra_folders = ?::jsonb,
                                committed_at = least(now(), to_timestamp(? / 1000.0))
                            where key = ?""")
                    .params(table.location(), LocationAllocator.of(table.location()), table.extraFolders())
                    .params(table.updatedMillis(), before.key())
                    .update();
            rows.changed(
                    before.key(),
                    new ManagedTableStore.Change(
                            CommitEvent.Kind.COMMITTED, table.version(), table.added(), fence, by.name()));
        }
    }

    /** Frees a table's id within the transaction, so that two tables can swap their names. */
    void unname(KnownTable table) {
        if (holdUnlessMoving(table)) {
            jdbc.sql("update managed_table set id = key::text where key = ?")
                    .param(table.key())
                    .update();
        }
    }

    void rename(Caller by, KnownTable table, TableIdentifier name) {
        if (holdUnlessMoving(table)) {
            jdbc.sql("update managed_table set id = catalog || '.' || ?, namespace = ?, name = ? where key = ?")
                    .params(name.toString(), CatalogNames.levels(name.namespace()), name.name(), table.key())
                    .update();
            rows.changed(table.key(), ManagedTableStore.Change.of(CommitEvent.Kind.RENAMED, by));
        }
    }

    /** It deletes no file, and passes over a table under a legal hold. */
    void forget(Caller by, KnownTable table) {
        if (holdUnlessMoving(table) && !holds.isHeld(table.key())) {
            registry.forget(by, table.key(), null);
        }
    }

    void setWriters(Caller by, UUID catalog, Writers writers) {
        jdbc.sql("""
                        update managed_table t set writers = :writers from attached_table a
                        where a.table_key = t.key and a.catalog_key = :catalog and t.writers <> :writers returning t.key""")
                .param("writers", writers.name())
                .param("catalog", catalog)
                .query((row, number) -> row.getObject(1, UUID.class))
                .list()
                .forEach(key -> rows.changed(key, ManagedTableStore.Change.of(CommitEvent.Kind.COMMITTED, by)));
    }

    private boolean holdUnlessMoving(KnownTable table) {
        return !jdbc.sql("select 1 from attached_table where table_key = ? and moving_to is null for update")
                .param(table.key())
                .query()
                .listOfRows()
                .isEmpty();
    }

    private List<KnownTable> where(String condition, UUID key) {
        return jdbc.sql("""
                        select a.*, t.id, t.namespace, t.name, a.moving_since < now() - interval '5 minutes' as stalled
                        from attached_table a join managed_table t on t.key = a.table_key where\s""" + condition)
                .param(key)
                .query((row, number) -> new KnownTable(
                        row.getObject("table_key", UUID.class),
                        row.getObject("catalog_key", UUID.class),
                        row.getString("id"),
                        AttachedTables.nameIn(row),
                        row.getString("identity"),
                        new ObservedMetadata(
                                row.getString("metadata_location"),
                                row.getObject("seen_at", OffsetDateTime.class).toInstant()),
                        row.getLong("updated_ms"),
                        row.getString("moving_to"),
                        row.getBoolean("parked"),
                        row.getBoolean("stalled")))
                .list();
    }
}
