package io.dredge.service.attached;

import io.dredge.iceberg.attached.CatalogStorage;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.attached.AttachedCatalogStore;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** The attached catalogs' storage settings, held in memory because every storage call asks for them. */
@Component
public class StorageClaims implements Supplier<List<CatalogStorage>> {
    private static final Logger LOG = LoggerFactory.getLogger(StorageClaims.class);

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

    synchronized List<CatalogStorage> reload() {
        List<CatalogStorage> known = claims;
        List<CatalogStorage> stored = attachments.all().stream()
                .flatMap(catalog -> Stream.ofNullable(catalog.settings().storage()))
                .toList();
        List<CatalogStorage> latest = known != null && known.equals(stored) ? known : stored;
        claims = latest;
        return latest;
    }

    /** Opening an attached table reloads them too. This is for the tables that were moved out of such a catalog. */
    @Scheduled(initialDelayString = "2s", fixedDelayString = "2s")
    void keepCurrent() {
        try {
            reload();
        } catch (DataAccessException e) {
            LOG.debug("The storage settings of attached catalogs stay as they were", FailureClassifier.forLog(e));
        }
    }
}
