package io.dredge.iceberg.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.LocationUtil;

/** Where a table's current metadata is named, and where its commits go. */
public interface TableBackend extends TableOperations {
    /** Why nothing can be committed here, if there is a reason. */
    default Optional<String> readOnlyReason() {
        return Optional.empty();
    }

    /**
     * Runs {@code commit} on refreshed metadata at a moment that does the table's writers no harm, with the table held
     * for it where that is possible. A hold lasts some seconds, and {@code commit} runs again if it ran out first.
     * Throws {@code UNAVAILABLE} if the writers leave no gap.
     */
    default void inTurn(Runnable commit) {
        inNextTurn(commit);
    }

    /** As {@link #inTurn}, for a commit that removes no file a writer may be reading: it waits for no statement. */
    default void inNextTurn(Runnable commit) {
        refresh();
        commit.run();
    }

    /** Whether {@link #replace} can be used. */
    default boolean rewritesHistory() {
        return true;
    }

    /**
     * Makes {@code next}, without its metadata log, the table's whole metadata, and {@linkplain #retire retires} files
     * in the same step. Throws {@code CommitFailedException} unless {@code base} is current.
     */
    void replace(TableMetadata base, TableMetadata next, Collection<String> retired);

    /** Where a catalog's table or view has its metadata files written. It ends with a slash. */
    static String metadataFolder(String location, Map<String, String> properties) {
        String chosen = properties.get(TableProperties.WRITE_METADATA_LOCATION);
        return chosen == null
                ? LocationUtil.stripTrailingSlash(location) + "/metadata/"
                : LocationUtil.stripTrailingSlash(chosen) + "/";
    }

    /** Iceberg's builder cannot empty the metadata log, so {@link #replace} works on the JSON. */
    static JsonNode withoutLog(TableMetadata metadata) {
        return JsonUtil.parse(
                TableMetadataParser.toJson(metadata), node -> ((ObjectNode) node).without("metadata-log"));
    }

    /**
     * Has every later commit that names one of {@code files} refused, or returns false if this backend cannot. Throws
     * {@code CommitFailedException} unless {@code base} is current.
     */
    default boolean retire(TableMetadata base, Collection<String> files) {
        return false;
    }

    /** The table as the other branches and tags of a catalog such as Nessie have it. They share its files. */
    default List<TableMetadata> onOtherBranches() {
        return List.of();
    }

    /** Why {@link #onOtherBranches} may not show them all, if there is a reason. */
    default Optional<String> unseenBranchesReason() {
        return Optional.empty();
    }

    @Override
    default String metadataFileLocation(String name) {
        return metadataFolder(current().location(), current().properties()) + name;
    }

    @Override
    default LocationProvider locationProvider() {
        return LocationProviders.locationsFor(current().location(), current().properties());
    }
}
