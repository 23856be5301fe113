package io.dredge.service.attached;

import io.dredge.iceberg.attached.CatalogStorage;
import io.dredge.store.attached.AttachedCatalogStore;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** The attached catalogs' storage settings, held in memory because every storage call asks for them. */
@Component
public class StorageClaims implements Supplier<List<CatalogStorage>> {

    private final AttachedCatalogStore attachments;
    private volatile @Nullable List<CatalogStorage> claims;

    StorageClaims(AttachedCatalogStore attachments) {
        this.attachments = attachments;
    }

    @Override
    public List<CatalogStorage> get() {
        List<CatalogStorage> known = claims;
        return known != null ? known : reload();
    }

    /** Opening an attached table reloads them too. The schedule is for tables that were moved out of such a catalog. */
    @Scheduled(initialDelayString = "2s", fixedDelayString = "2s")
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
