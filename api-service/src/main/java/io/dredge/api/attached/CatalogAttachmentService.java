package io.dredge.api.attached;

import io.dredge.core.access.Caller;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.TableRef;
import io.dredge.iceberg.attached.CatalogSettings;
import io.dredge.iceberg.attached.CatalogStorage;
import io.dredge.iceberg.attached.ExternalCatalog;
import io.dredge.service.DredgeProperties;
import io.dredge.service.attached.RoutedStorage;
import io.dredge.service.tables.AllowedLocations;
import io.dredge.store.Secrets;
import io.dredge.store.attached.AttachedCatalog;
import io.dredge.store.attached.AttachedCatalogStore;
import io.dredge.store.erasure.LegalHolds;
import io.dredge.store.table.TableDirectory;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Attaches and detaches catalogs. No location ever changes its store under a table that lies there. */
@Component
record CatalogAttachmentService(
        JdbcClient jdbc,
        TransactionTemplate transactions,
        AttachedCatalogStore attachments,
        TableDirectory directory,
        Secrets secrets,
        LegalHolds holds,
        AllowedLocations roots,
        DredgeProperties properties) {

    void attach(Caller caller, String name, CatalogSettings settings) {
        if (!name.matches("[A-Za-z][A-Za-z0-9_-]{0,62}") || name.equalsIgnoreCase(TableRef.OWN_CATALOG)) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "A catalog needs a 'name' of up to 63 letters, digits, '_' and '-', other than "
                            + TableRef.OWN_CATALOG);
        }
        requireNameFree(name);
        probe(caller, name, settings);
        change(() -> {
            requireNameFree(name);
            requireClaimsFree(name, settings.storage(), null);
            jdbc.sql("insert into attached_catalog (key, name, settings) values (?, ?, ?)")
                    .params(UUID.randomUUID(), name, secrets.sealJson(settings))
                    .update();
        });
    }

    void replace(Caller caller, String name, CatalogSettings settings) {
        attachments.require(name);
        probe(caller, name, settings);
        change(() -> {
            CatalogStorage before = attachments.require(name).settings().storage();
            requireClaimsFree(name, settings.storage(), before);
            requireNoneStranded(name, before, settings.storage(), false);
            jdbc.sql("update attached_catalog set settings = ?, revision = revision + 1 where name = ?")
                    .params(secrets.sealJson(settings), name)
                    .update();
        });
    }

    void refresh(String name) {
        jdbc.sql("update attached_catalog set revision = revision + 1 where key = ?")
                .param(attachments.require(name).key())
                .update();
    }

    void detach(String name) {
        change(() -> {
            AttachedCatalog catalog = attachments.require(name);
            requireNoneStranded(name, catalog.settings().storage(), null, true);
            // With the tables' rows locked, no hold can be placed before the catalog is gone.
            jdbc.sql("""
                            select 1 from managed_table
                            where key in (select table_key from attached_table where catalog_key = ?) for key share""").param(catalog.key()).query().listOfRows();
            jdbc.sql("select table_key from legal_hold join attached_table using (table_key) where catalog_key = ?")
                    .param(catalog.key())
                    .query((row, number) -> row.getObject(1, UUID.class))
                    .list()
                    .forEach(holds::requireNone);
            jdbc.sql("""
                            select t.id from attached_table a join managed_table t on t.key = a.table_key
                            where a.catalog_key = ? and (a.moving_to is not null
                                or exists (select from job where table_key = t.key and status = 'RUNNING')) limit 1""").param(catalog.key()).query(String.class).optional().ifPresent(table -> {
                throw new DredgeException(ErrorCode.RESOURCE_IN_USE, "A job or a move is under way on " + table);
            });
            jdbc.sql("delete from attached_catalog where key = ?")
                    .param(catalog.key())
                    .update();
        });
    }

    private void change(Runnable change) {
        transactions.executeWithoutResult(status -> {
            jdbc.sql("select pg_advisory_xact_lock(hashtext('dredge.attached'))")
                    .query()
                    .listOfRows();
            change.run();
        });
    }

    private void requireNameFree(String name) {
        if (attachments.all().stream().anyMatch(catalog -> catalog.name().equals(name))) {
            throw new DredgeException(ErrorCode.CATALOG_EXISTS, "A catalog '" + name + "' is attached already");
        }
    }

    private void probe(Caller caller, String name, CatalogSettings settings) {
        if (settings.lacksSecrets()) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "Send each secret again in full: " + CatalogSettings.HIDDEN + " only stands for it");
        }
        List<CatalogStorage> claims = Stream.concat(
                        Stream.ofNullable(settings.storage()),
                        attachments.all().stream()
                                .filter(other -> !other.name().equals(name))
                                .flatMap(other ->
                                        Stream.ofNullable(other.settings().storage())))
                .toList();
        List<String> locations = Stream.ofNullable(settings.storage())
                .flatMap(claim -> claim.locations().stream())
                .toList();
        locations.forEach(location -> roots.require(caller, location));
        try (RoutedStorage storage = new RoutedStorage(properties.s3(), () -> claims);
                ExternalCatalog catalog = new ExternalCatalog(name, settings, storage)) {
            locations.forEach(storage::listChildFolders);
            catalog.probe();
        } catch (DredgeException e) {
            throw new DredgeException(ErrorCode.INVALID_CONFIGURATION, e.getMessage(), e);
        }
    }

    private void requireClaimsFree(String name, @Nullable CatalogStorage claim, @Nullable CatalogStorage before) {
        if (claim == null) {
            return;
        }
        List<CatalogStorage> agreeing = Stream.concat(
                        Stream.ofNullable(before),
                        attachments.all().stream()
                                .filter(other -> !other.name().equals(name))
                                .flatMap(other -> {
                                    CatalogStorage theirs = other.settings().storage();
                                    if (theirs != null
                                            && overlap(claim, theirs.folders())
                                            && !isSameStore(claim, theirs)) {
                                        throw overlap("the storage of the catalog " + other.name()
                                                + ", which is at another endpoint");
                                    }
                                    return Stream.ofNullable(theirs);
                                }))
                .toList();
        if (!roots.warehouse().isEmpty() && overlap(claim, List.of(TableFolder.of(roots.warehouse())))) {
            throw overlap("Dredge's own warehouse");
        }
        directory.all().stream()
                .filter(table ->
                        !table.catalog().equals(name) && overlap(claim, List.of(TableFolder.of(table.location()))))
                .filter(table -> agreeing.stream().noneMatch(known -> known.serves(table.location())))
                .findFirst()
                .ifPresent(table -> {
                    throw overlap("the location of " + table.id());
                });
    }

    /** Refuses to take away the settings with which a table is reached. */
    private void requireNoneStranded(
            String name, @Nullable CatalogStorage before, @Nullable CatalogStorage after, boolean leaving) {
        if (before == null) {
            return;
        }
        List<CatalogStorage> left = Stream.concat(
                        Stream.ofNullable(after),
                        attachments.all().stream()
                                .filter(other -> !other.name().equals(name))
                                .flatMap(other ->
                                        Stream.ofNullable(other.settings().storage())))
                .toList();
        Optional<TableRef> stranded = directory.all().stream()
                .filter(table -> !(leaving && table.catalog().equals(name)) && before.serves(table.location()))
                .filter(table -> left.stream().noneMatch(claim -> claim.serves(table.location())))
                .findFirst();
        // With the same endpoint Dredge's own settings reach the same files, as far as its keys allow.
        boolean ownStore =
                properties.s3() != null && Objects.equals(properties.s3().endpoint(), before.endpoint());
        if (stranded.isPresent() && !ownStore) {
            throw new DredgeException(
                    ErrorCode.RESOURCE_IN_USE,
                    stranded.get().id() + " is reached with the storage settings of " + name);
        }
    }

    private static boolean isSameStore(CatalogStorage first, CatalogStorage second) {
        return Objects.equals(first.endpoint(), second.endpoint());
    }

    private static boolean overlap(CatalogStorage claim, List<TableFolder> folders) {
        return claim.folders().stream().anyMatch(claimed -> folders.stream().anyMatch(claimed::overlaps));
    }

    private static DredgeException overlap(String what) {
        return new DredgeException(ErrorCode.LOCATION_OVERLAP, "The storage locations overlap " + what);
    }
}
