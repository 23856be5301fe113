package io.dredge.coordinator.namespace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Gives each table and view a folder of its own. Shared folders would let one's cleanup delete the other's files. */
@Component
public class Locations {
    private static final Pattern FORM = Pattern.compile("(?:s3[an]?://([\\w.-]+)(?=/|$)|(?:file:(?://)?)?(?=/))(.*)", Pattern.DOTALL);
    private static final int LONGEST = 900;
    private static final int LONGEST_PART = 48;

    private final JdbcClient jdbc;
    private final String warehouse;

    Locations(JdbcClient jdbc, @Value("${dredge.warehouse:}") String warehouse) {
        this.jdbc = jdbc;
        this.warehouse = warehouse;
        if (!warehouse.isEmpty()) {
            folder(warehouse);
        }
    }

    /** One spelling for the schemes and slashes that can mean the same file. Any other text stays as it is. */
    public static String spelling(String location) {
        Matcher parts = FORM.matcher(location);
        if (!parts.matches()) {
            return location;
        }
        return (parts.group(1) == null ? "file://" : "s3://" + parts.group(1)) + parts.group(2).replaceAll("/{2,}", "/");
    }

    /** The location's {@link #spelling}, with a final slash. */
    public static String folder(String location) {
        String folder = spelling(location + "/");
        if (location.isEmpty() || !FORM.matcher(location).matches() || folder.contains("/../") || folder.contains("/./")) {
            throw new DredgeException(
                    ErrorCode.INVALID_LOCATION,
                    "'" + location + "' is not a location: use s3://bucket/prefix or file:///path, without '.' or '..'");
        }
        if (folder.getBytes(UTF_8).length > LONGEST) {
            throw new DredgeException(ErrorCode.INVALID_LOCATION, "A location can have at most " + LONGEST + " bytes");
        }
        return folder;
    }

    /** The requested location, or a new one. Its random end keeps it apart from a renamed or dropped namesake. */
    public String choose(@Nullable String requested, TableIdentifier name, Map<String, String> namespaceProperties) {
        if (requested != null && !requested.isEmpty()) {
            return LocationUtil.stripTrailingSlash(requested);
        }
        String parent = namespaceProperties.get("location");
        if (parent == null) {
            if (warehouse.isEmpty()) {
                throw new DredgeException(
                        ErrorCode.INVALID_LOCATION, "Give a location, as this catalog has no dredge.warehouse");
            }
            parent = LocationUtil.stripTrailingSlash(warehouse) + "/" + plain(name.namespace().toString());
        }
        return LocationUtil.stripTrailingSlash(parent) + "/" + plain(name.name()) + "-" + UUID.randomUUID().toString().substring(24);
    }

    /**
     * Returns the location's folder. A dropped table is in the way only once its files may be being purged.
     *
     * @param ownTable a table that is not in its own way
     * @param ownView the metadata file of a view that is not in its own way
     */
    public String requireFree(String location, @Nullable UUID ownTable, @Nullable String ownView) {
        String folder = folder(location);
        if (!warehouse.isEmpty() && folder(warehouse).startsWith(folder)) {
            throw overlap(location, "the whole warehouse");
        }
        String[] parents = IntStream.range(0, folder.length())
                .filter(at -> folder.charAt(at) == '/')
                .mapToObj(at -> folder.substring(0, at + 1))
                .toArray(String[]::new);
        jdbc.sql("""
                        select owner from (
                            select folder, 'table ' || id as owner from managed_table
                            where key is distinct from :table::uuid
                              and (dropped_at is null or (purge_requested and kept_until < now()))
                            union all
                            select folder, 'view ' || array_to_string(namespace || name, '.') from catalog_view
                            where metadata_location is distinct from :view::text
                        ) taken where folder = any(:parents) or (folder > :folder and folder < :end) limit 1""")
                .param("table", ownTable)
                .param("view", ownView)
                .param("parents", parents)
                .param("folder", folder)
                .param("end", folder.substring(0, folder.length() - 1) + (char) ('/' + 1))
                .query(String.class)
                .optional()
                .ifPresent(owner -> {
                    throw overlap(location, owner);
                });
        return folder;
    }

    private static DredgeException overlap(String location, String owner) {
        return new DredgeException(ErrorCode.LOCATION_OVERLAP, "Location " + location + " overlaps that of " + owner);
    }

    private static String plain(String name) {
        String safe = name.replaceAll("[^A-Za-z0-9_-]", "_");
        return safe.substring(0, Math.min(safe.length(), LONGEST_PART));
    }
}
