package io.dredge.service.attached;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.iceberg.attached.CatalogStorage;
import io.dredge.storage.ForwardingStorage;
import io.dredge.storage.S3Settings;
import io.dredge.storage.S3WriteOptions;
import io.dredge.storage.SchemeRoutingStorage;
import io.dredge.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Dredge's own storage, and the stores of attached catalogs for the locations that each has claimed. */
public final class RoutedStorage extends ForwardingStorage implements AutoCloseable {
    private final SchemeRoutingStorage own;
    private final S3WriteOptions options;
    private final Supplier<List<CatalogStorage>> claims;
    // A client whose keys were replaced stays open, since a job may be in the middle of a file.
    private final Map<S3Settings, SchemeRoutingStorage> stores = new ConcurrentHashMap<>();
    private volatile List<CatalogStorage> routed = List.of();
    private volatile List<Route> routes = List.of();

    private record Route(TableFolder folder, S3Settings store) {}

    /** @param claims gives the same list until it changes */
    public RoutedStorage(@Nullable S3Settings settings, S3WriteOptions options, Supplier<List<CatalogStorage>> claims) {
        own = SchemeRoutingStorage.open(settings, options);
        this.options = options;
        this.claims = claims;
    }

    @Override
    protected Storage target(Operation operation, String location) {
        for (Route route : routes()) {
            String canonical = Locations.canonical(location);
            String folder = route.folder().path();
            if (canonical.startsWith(folder)
                    && (canonical.length() == folder.length() || canonical.charAt(folder.length()) == '/')) {
                return stores.computeIfAbsent(route.store(), store -> SchemeRoutingStorage.open(store, options));
            }
        }
        return own;
    }

    @Override
    public void close() {
        stores.values().forEach(SchemeRoutingStorage::close);
        own.close();
    }

    private List<Route> routes() {
        if (!Objects.equals(claims.get(), routed)) {
            synchronized (this) {
                List<CatalogStorage> latest = claims.get();
                routes = latest.stream()
                        .flatMap(claim -> claim.folders().stream().map(folder -> new Route(folder, claim.s3())))
                        .toList();
                routed = latest;
            }
        }
        return routes;
    }
}
