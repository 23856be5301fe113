package io.dredge.coordinator.namespace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.tables.AllowedLocations;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Gives each table and view a folder of its own. Shared folders would let one's cleanup delete the other's files. */
@Component
public class LocationAllocator {
    private static final Pattern FORM = Pattern.compile("s3://[\\w.-]+/.*|file:///.+", Pattern.DOTALL);
    private static final List<String> PATH_PROPERTIES = List.of(
            TableProperties.WRITE_DATA_LOCATION,
            TableProperties.WRITE_METADATA_LOCATION,
            "write.object-storage.path",
            "write.folder-storage.path");
    private static final int LONGEST = 900;
    private static final int LONGEST_PART = 48;

    private final JdbcClient jdbc;
    private final AllowedLocations roots;

    /** @param inTheWay false for a dropped table, until its files may be being purged */
    private record Owner(String kind, String id, boolean inTheWay) {}

    LocationAllocator(JdbcClient jdbc, AllowedLocations roots) {
        this.jdbc = jdbc;
        this.roots = roots;
    }

    /** One spelling of a location, with a final slash. */
    public static String of(String location) {
        String folder = TableFolder.of(location).path() + "/";
        if (!FORM.matcher(folder).matches() || folder.contains("/../") || folder.contains("/./")) {
            throw new DredgeException(
                    ErrorCode.INVALID_LOCATION,
                    "'" + location
                            + "' is not a location: use s3://bucket/prefix or file:///path, without '.' or '..'");
        }
        if (folder.getBytes(UTF_8).length > LONGEST) {
            throw new DredgeException(ErrorCode.INVALID_LOCATION, "A location can have at most " + LONGEST + " bytes");
        }
        return folder;
    }

    /** The location, and the places that properties send files to. */
    public static Set<String> named(String location, Map<String, String> properties) {
        return Stream.concat(
                        Stream.of(location),
                        PATH_PROPERTIES.stream().map(properties::get).filter(Objects::nonNull))
                .collect(Collectors.toSet());
    }

    /** The requested location, or a new one. Its random end keeps it apart from a renamed or dropped namesake. */
    public String choose(@Nullable String requested, TableIdentifier name, Map<String, String> namespaceProperties) {
        if (requested != null && !requested.isEmpty()) {
            return LocationUtil.stripTrailingSlash(requested);
        }
        String parent = namespaceProperties.get("location");
        if (parent == null || parent.isEmpty()) {
            if (roots.warehouse().isEmpty()) {
                throw new DredgeException(
                        ErrorCode.INVALID_LOCATION, "Give a location, as this catalog has no dredge.warehouse");
            }
            parent = LocationUtil.stripTrailingSlash(roots.warehouse()) + "/"
                    + plain(name.namespace().toString());
        }
        return LocationUtil.stripTrailingSlash(parent) + "/" + plain(name.name()) + "-"
                + UUID.randomUUID().toString().substring(24);
    }

    /** Refuses places outside the roots, and those that hold the files of a table that the caller may not change. */
    public void requirePermitted(Caller caller, Collection<String> locations) {
        for (String location : locations) {
            String folder = of(location);
            roots.require(caller, location);
            if (!caller.may(Permission.WRITE, CatalogNames.CATALOG)) {
                owners(folder, null, null).forEach(owner -> caller.requireOnTable(Permission.WRITE, owner.id()));
            }
        }
    }

    /**
     * Returns the location's folder.
     *
     * @param ownTable a table that is not in its own way
     * @param ownView the metadata file of a view that is not in its own way
     */
    public String requireFree(String location, @Nullable UUID ownTable, @Nullable String ownView) {
        String folder = of(location);
        if (!roots.warehouse().isEmpty() && of(roots.warehouse()).startsWith(folder)) {
            throw overlap(location, "the whole warehouse");
        }
        for (Owner owner : owners(folder, ownTable, ownView)) {
            if (owner.inTheWay()) {
                throw overlap(location, owner.kind() + " " + owner.id());
            }
        }
        return folder;
    }

    private List<Owner> owners(String folder, @Nullable UUID ownTable, @Nullable String ownView) {
        String[] parents = IntStream.range(0, folder.length())
                .filter(at -> folder.charAt(at) == '/')
                .mapToObj(at -> folder.substring(0, at + 1))
                .toArray(String[]::new);
        return jdbc.sql("""
                        select * from (
                            select folder, 'table' as kind, id, dropped_at is null or (purge_requested and kept_until < now())
                            from managed_table where key is distinct from :table::uuid
                            union all
                            select folder, 'view', array_to_string('lake'::text || namespace || name, '.'), true
                            from catalog_view where metadata_location is distinct from :view::text
                        ) taken where folder = any(:parents) or (folder > :folder and folder < :end)""")
                .param("table", ownTable)
                .param("view", ownView)
                .param("parents", parents)
                .param("folder", folder)
                .param("end", folder.substring(0, folder.length() - 1) + (char) ('/' + 1))
                .query((row, number) -> new Owner(row.getString(2), row.getString(3), row.getBoolean(4)))
                .list();
    }

    private static DredgeException overlap(String location, String owner) {
        return new DredgeException(ErrorCode.LOCATION_OVERLAP, "Location " + location + " overlaps that of " + owner);
    }

    private static String plain(String name) {
        String safe = name.replaceAll("[^A-Za-z0-9_-]", "_");
        return safe.substring(0, Math.min(safe.length(), LONGEST_PART));
    }
}
