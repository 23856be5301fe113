package io.dredge.coordinator.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.coordinator.namespace.LocationAllocator;
import io.dredge.coordinator.rest.ListingPage;
import io.dredge.coordinator.table.MetadataFiles;
import io.dredge.coordinator.table.MetadataUpdateApplier;
import io.dredge.core.access.Caller;
import io.dredge.storage.Storage;
import io.dredge.store.catalog.CatalogNames;
import io.dredge.store.catalog.NamespaceStore;
import io.dredge.store.catalog.ViewStore;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Creates and changes views. A change needs a transaction, and as changes are rare they all take the lock on names. */
@Component
record ViewService(
        ViewStore views, Storage storage, CatalogNames names, NamespaceStore namespaces, LocationAllocator folders) {

    ViewMetadata load(TableIdentifier name) {
        return read(views.locationOf(name));
    }

    List<String> list(Namespace namespace, ListingPage page) {
        namespaces.require(namespace);
        return views.names(namespace, page.after(), page.limit());
    }

    ViewMetadata create(Caller caller, TableIdentifier name, CreateViewRequest request) {
        names.lock();
        ViewMetadata metadata = ViewMetadata.builder()
                .setProperties(request.properties())
                .setLocation(folders.choose(request.location(), name, namespaces.require(name.namespace())))
                .setCurrentVersion(request.viewVersion(), request.schema())
                .build();
        names.requireFree(name, "View");
        claim(caller, metadata, null);
        ViewMetadata written = write(metadata, null);
        views.add(name, written);
        return written;
    }

    ViewMetadata register(Caller caller, TableIdentifier name, String metadataLocation) {
        names.lock();
        namespaces.require(name.namespace());
        names.requireFree(name, "View");
        folders.requirePermitted(caller, List.of(metadataLocation));
        ViewMetadata metadata = read(metadataLocation);
        claim(caller, metadata, null);
        views.add(name, metadata);
        return metadata;
    }

    ViewMetadata update(Caller caller, TableIdentifier name, UpdateTableRequest request) {
        names.lock();
        ViewMetadata base = load(name);
        request.requirements().forEach(requirement -> requirement.validate(base));
        ViewMetadata.Builder builder = ViewMetadata.buildFrom(base);
        ViewMetadata next =
                MetadataUpdateApplier.apply(request.updates(), update -> update.applyTo(builder), builder::build);
        if (next.changes().isEmpty()) {
            return base;
        }
        if (!next.location().equals(base.location()) || !places(next).equals(places(base))) {
            claim(caller, next, base.metadataFileLocation());
        }
        ViewMetadata written = write(next, base.metadataFileLocation());
        views.replace(name, written);
        return written;
    }

    void rename(TableIdentifier from, TableIdentifier to) {
        names.lock();
        views.locationOf(from);
        namespaces.require(to.namespace());
        names.requireFreeForRename(from, to);
        views.rename(from, to);
    }

    void drop(TableIdentifier name) {
        names.lock();
        views.locationOf(name);
        views.remove(name);
    }

    private void claim(Caller caller, ViewMetadata metadata, @Nullable String current) {
        folders.requirePermitted(caller, places(metadata));
        folders.requireFree(metadata.location(), null, current);
    }

    private static Set<String> places(ViewMetadata metadata) {
        return LocationAllocator.named(metadata.location(), metadata.properties());
    }

    private ViewMetadata read(String location) {
        return MetadataFiles.parse(storage, location, "view", ViewMetadataParser::fromJson);
    }

    private ViewMetadata write(ViewMetadata metadata, @Nullable String previous) {
        String location =
                MetadataFiles.nextLocation(metadata.location(), metadata.properties(), previous, ".metadata.json");
        String json = ViewMetadataParser.toJson(metadata);
        storage.write(location, json.getBytes(UTF_8));
        return ViewMetadataParser.fromJson(location, json);
    }
}
