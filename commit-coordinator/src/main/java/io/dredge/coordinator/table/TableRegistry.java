package io.dredge.coordinator.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.coordinator.CoordinatorProperties;
import io.dredge.coordinator.delta.ShallowCloneRecorder;
import io.dredge.coordinator.namespace.CatalogNames;
import io.dredge.coordinator.namespace.LocationAllocator;
import io.dredge.coordinator.namespace.NamespaceStore;
import io.dredge.coordinator.queue.ManagedTableRow;
import io.dredge.coordinator.queue.ManagedTableStore;
import io.dredge.coordinator.rest.CatalogJson;
import io.dredge.coordinator.rest.ListingPage;
import io.dredge.core.access.Caller;
import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Format;
import io.dredge.core.table.Writers;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.service.events.CommitEvent;
import io.dredge.store.erasure.LegalHolds;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Adds, renames, drops and restores tables. A change needs a transaction. */
@Component
public class TableRegistry {
    private final JdbcClient jdbc;
    private final ShallowCloneRecorder cloneRecorder;
    private final ManagedTableStore rows;
    private final CatalogNames names;
    private final NamespaceStore namespaces;
    private final LocationAllocator folders;
    private final LegalHolds holds;
    private final CoordinatorProperties settings;

    TableRegistry(
            JdbcClient jdbc,
            ShallowCloneRecorder cloneRecorder,
            ManagedTableStore rows,
            CatalogNames names,
            NamespaceStore namespaces,
            LocationAllocator folders,
            LegalHolds holds,
            CoordinatorProperties settings) {
        this.cloneRecorder = cloneRecorder;
        this.jdbc = jdbc;
        this.rows = rows;
        this.names = names;
        this.namespaces = namespaces;
        this.folders = folders;
        this.holds = holds;
        this.settings = settings;
    }

    /** A table in the Iceberg catalog. */
    public Optional<ManagedTableRow> find(TableIdentifier name) {
        return rows.where(
                        "namespace = ? and name = ? and dropped_at is null and not by_location",
                        CatalogNames.levels(name.namespace()),
                        name.name())
                .findFirst();
    }

    public ManagedTableRow require(TableIdentifier name) {
        return find(name).orElseThrow(() -> missing(name));
    }

    /** A connected table of another format, which the catalog shows to readers. */
    public Optional<ManagedTableRow> findMirrored(TableIdentifier name) {
        return rows.where(
                        "namespace = ? and name = ? and dropped_at is null and format <> 'ICEBERG'",
                        CatalogNames.levels(name.namespace()),
                        name.name())
                .findFirst();
    }

    /** The refusal of a change to a table that is not the catalog's own. */
    public RuntimeException missing(TableIdentifier name) {
        return findMirrored(name).isPresent()
                ? new ForbiddenException("%s is read-only in this catalog: change it in its own format", name)
                : new NoSuchTableException("Table does not exist: %s", name);
    }

    List<String> list(Namespace namespace, ListingPage page) {
        namespaces.require(namespace);
        return jdbc.sql("""
                        select name from managed_table
                        where namespace = ? and name > ? and dropped_at is null and (not by_location or format <> 'ICEBERG')
                        order by name limit ?""")
                .params(CatalogNames.levels(namespace), page.after(), page.limit())
                .query((row, number) -> row.getString(1))
                .list();
    }

    /** Refuses what {@link #add} would refuse, before any file is written. */
    void check(TableIdentifier name, String location) {
        namespaces.require(name.namespace());
        names.requireFree(name, "Table");
        folders.requireFree(location, null, null);
    }

    void add(Caller by, TableIdentifier name, TableMetadata metadata) {
        names.lock();
        namespaces.require(name.namespace());
        UUID key = UUID.randomUUID();
        insert(
                by,
                key,
                name,
                Format.ICEBERG,
                metadata.location(),
                Writers.COORDINATED,
                metadata.metadataFileLocation());
        setExtraFolders(key, metadata);
    }

    /** Points a table at other metadata, as a registration that overwrites does. */
    void repoint(Caller by, ManagedTableRow table, TableMetadata metadata) {
        move(table.key(), metadata);
        jdbc.sql("update managed_table set metadata_location = ? where key = ?")
                .params(metadata.metadataFileLocation(), table.key())
                .update();
        rows.changed(table.key(), ManagedTableStore.Change.of(CommitEvent.Kind.HISTORY_REWRITTEN, by));
    }

    void connect(Caller by, CoordinatorProtocol.Connect table) {
        cloneRecorder.discover(table.key(), table.format(), table.location());
        names.lock();
        insert(by, table.key(), parse(table.name()), table.format(), table.location(), table.writers(), null);
        if (table.format() != Format.ICEBERG) {
            namespaces.ensure(parse(table.name()).namespace());
        }
        takeOver(by, table.location());
    }

    /** Forgets dropped tables whose files are in use again, so that they are never purged. */
    void takeOver(Caller by, String location) {
        rows.where("folder = ? and dropped_at is not null", LocationAllocator.of(location))
                .forEach(old -> forget(by, old.key(), null));
    }

    /** Records where the table's files go, after a change of its location or of a property that names one. */
    public void move(UUID key, TableMetadata metadata) {
        names.lock();
        jdbc.sql("update managed_table set location = ?, folder = ? where key = ?")
                .params(metadata.location(), folders.requireFree(metadata.location(), key, null), key)
                .update();
        setExtraFolders(key, metadata);
    }

    private void setExtraFolders(UUID key, TableMetadata metadata) {
        jdbc.sql("update managed_table set extra_folders = ?::jsonb where key = ?")
                .params(new String(CatalogJson.write(IcebergCleanup.extraFolders(metadata)), UTF_8), key)
                .update();
    }

    void rename(Caller by, TableIdentifier from, TableIdentifier to) {
        names.lock();
        ManagedTableRow table = require(from);
        namespaces.require(to.namespace());
        names.requireFreeForRename(from, to);
        setName(by, table.key(), to, CommitEvent.Kind.RENAMED);
    }

    void drop(Caller by, TableIdentifier name, boolean purge) {
        names.lock();
        ManagedTableRow table = require(name);
        // Spark's DROP TABLE PURGE asks for a plain drop, and then deletes the files itself.
        holds.requireNone(table.key());
        jdbc.sql("""
                        update managed_table
                        set dropped_at = now(), kept_until = now() + ? * interval '1 millisecond', purge_requested = ?
                        where key = ?""")
                .params(settings.keepDropped().toMillis(), purge, table.key())
                .update();
        rows.changed(table.key(), ManagedTableStore.Change.of(CommitEvent.Kind.DROPPED, by));
    }

    void restore(Caller by, UUID key, @Nullable String newName) {
        names.lock();
        ManagedTableRow table = rows.require(key);
        TableIdentifier old = jdbc.sql(
                        "select namespace, name from managed_table where key = ? and kept_until > clock_timestamp()")
                .param(key)
                .query((row, number) -> TableIdentifier.of(
                        Namespace.of((String[]) row.getArray(1).getArray()), row.getString(2)))
                .optional()
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.WRONG_STATE,
                        table.id()
                                + (table.dropped() ? " was dropped too long ago to be restored" : " is not dropped")));
        TableIdentifier name = newName == null ? old : parse(newName);
        names.requireFree(name, "Table");
        folders.requireFree(table.location(), key, null);
        namespaces.ensure(name.namespace());
        setName(by, key, name, CommitEvent.Kind.RESTORED);
    }

    public void forget(Caller by, UUID key, @Nullable JobFence fence) {
        names.lock();
        rows.find(key).ifPresent(table -> {
            if (!table.dropped() && table.metadataLocation() != null) {
                throw new DredgeException(
                        ErrorCode.WRONG_STATE, table.id() + " is in the catalog: drop it there, with DROP TABLE");
            }
            holds.requireNone(key);
            rows.changed(
                    key, new ManagedTableStore.Change(CommitEvent.Kind.FORGOTTEN, null, List.of(), fence, by.name()));
            jdbc.sql("delete from managed_table where key = ?").param(key).update();
        });
    }

    private void insert(
            Caller by,
            UUID key,
            TableIdentifier name,
            Format format,
            String location,
            Writers writers,
            @Nullable String metadataLocation) {
        names.requireFree(name, "Table");
        jdbc.sql("""
                        insert into managed_table
                            (key, id, catalog, namespace, name, format, location, folder, writers, by_location, metadata_location)
                        values (?, ?, 'lake', ?, ?, ?, ?, ?, ?, ?, ?)""")
                .params(
                        key,
                        CatalogNames.idOf(name),
                        CatalogNames.levels(name.namespace()),
                        name.name(),
                        format.name(),
                        location)
                .params(folders.requireFree(location, null, null), writers.name(), metadataLocation == null)
                .param(metadataLocation)
                .update();
        rows.changed(key, ManagedTableStore.Change.of(CommitEvent.Kind.CREATED, by));
    }

    private void setName(Caller by, UUID key, TableIdentifier name, CommitEvent.Kind kind) {
        jdbc.sql("""
                        update managed_table
                        set id = ?, namespace = ?, name = ?, dropped_at = null, kept_until = null, purge_requested = false
                        where key = ?""")
                .params(CatalogNames.idOf(name), CatalogNames.levels(name.namespace()), name.name(), key)
                .update();
        rows.changed(key, ManagedTableStore.Change.of(kind, by));
    }

    public static TableIdentifier parse(String name) {
        if (!name.matches("[^.]+(\\.[^.]+)++")) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST, "A table's name has the form namespace.table, not '" + name + "'");
        }
        return TableIdentifier.parse(name);
    }
}
