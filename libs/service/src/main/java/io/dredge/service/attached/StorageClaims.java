package io.dredge.service.attached;

import io.dredge.iceberg.attached.CatalogStorage;
import io.dredge.service.events.WorkPoller;
import io.dredge.store.attached.AttachedCatalogStore;
import io.dredge.store.work.WorkKind;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The attached catalogs' storage settings, held in memory because every storage call asks for them. */
@Component
public class StorageClaims implements Supplier<List<CatalogStorage>> {

    private final AttachedCatalogStore attachments;
    private volatile @Nullable List<CatalogStorage> claims;

    StorageClaims(AttachedCatalogStore attachments, WorkPoller poller) {
        this.attachments = attachments;
        poller.subscribe(WorkKind.CATALOGS, 2, this::reload);
    }

    @Override
    public List<CatalogStorage> get() {
        List<CatalogStorage> known = claims;
        return known != null ? known : reload();
    }

    /** Opening an attached table reloads them too. The poll is for tables that were moved out of such a catalog. */
    synchronized List<CatalogStorage> reload() {
        List<CatalogStorage> known = claims;
        List<CatalogStorage> stored = attachments.all().stream()
                .flatMap(catalog -> Stream.ofNullable(catalog.settings().storage()))
                .toList();
        List<CatalogStorage> latest = known != null && known.equals(stored) ? known : stored;
        claims = latest;
        return latest;
    }
}
