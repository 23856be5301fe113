package io.dredge.store.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.Sql;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Which tables and views have which folders, including the tables that are staged and not yet created. */
@Component
public record CatalogFolders(JdbcClient jdbc) {
    private static final Pattern FORM = Pattern.compile("s3://[\\w.-]+/.*|file:///.+", Pattern.DOTALL);
    private static final int LONGEST = 900;

    /** @param inTheWay false for a dropped table, until its files may be being purged */
    public record Owner(String kind, String id, boolean inTheWay) {}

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

    /** The tables and views whose folders lie above, at or below this one, other than the two that are named. */
    public List<Owner> owners(String folder, @Nullable UUID ownTable, @Nullable String ownView) {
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

    /** Notes the location of a staged table for a day. */
    public void stage(TableIdentifier name, String location) {
        jdbc.sql("delete from staged_table where expires_at < now()").update();
        jdbc.sql("insert into staged_table values (?, ?, now() + interval '1 day')")
                .params(CatalogNames.idOf(name), of(location))
                .update();
    }

    public List<String> staged(TableIdentifier name) {
        return jdbc.sql("select folder from staged_table where id = ? and expires_at > now()")
                .param(CatalogNames.idOf(name))
                .query(Sql::text)
                .list();
    }
}
