package io.dredge.store.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.TableRef;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.SqlArrayValue;
import org.springframework.stereotype.Component;

/** The rules for names, and the one lock under which names and locations are given out. */
@Component
public record CatalogNames(JdbcClient jdbc) {

    /** Keeps every name within what a PostgreSQL index entry can hold. */
    private static final int LONGEST = 1_024;

    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");

    public static String idOf(TableIdentifier table) {
        return TableRef.OWN_CATALOG + "." + table;
    }

    /** What grants call the namespace. */
    public static String scopeOf(Namespace namespace) {
        return namespace.isEmpty() ? TableRef.OWN_CATALOG : TableRef.OWN_CATALOG + "." + namespace;
    }

    /** As a parameter of a statement. */
    public static SqlArrayValue levels(Namespace namespace) {
        return new SqlArrayValue("text", (Object[]) namespace.levels());
    }

    public static void check(Namespace parent, String name) {
        if (name.isBlank() || CONTROL.matcher(name).find() || name.contains(".")) {
            throw new IllegalArgumentException("A name cannot be blank, or hold a dot or a control character");
        }
        if ((parent + name).getBytes(UTF_8).length > LONGEST) {
            throw new IllegalArgumentException("A name with its namespace can have at most " + LONGEST + " bytes");
        }
    }

    /** Held until the transaction ends. Commits to existing tables do not take it. */
    public void lock() {
        jdbc.sql("select pg_advisory_xact_lock(hashtext('dredge.names'))")
                .query()
                .listOfRows();
    }

    /** Tables and views share their names. {@code kind} is "Table" or "View". */
    public void requireFree(TableIdentifier name, String kind) {
        kindOf(name).ifPresent(other -> {
            throw new AlreadyExistsException(
                    "%s%s already exists: %s", other, other.equals(kind) ? "" : " with same name", name);
        });
    }

    public void requireFreeForRename(TableIdentifier from, TableIdentifier to) {
        kindOf(to).ifPresent(other -> {
            throw new AlreadyExistsException("Cannot rename %s to %s. %s already exists", from, to, other);
        });
    }

    public static TableIdentifier parse(String name) {
        if (!name.matches("[^.]+(\\.[^.]+)++")) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST, "A table's name has the form namespace.table, not '" + name + "'");
        }
        return TableIdentifier.parse(name);
    }

    /** A table's name in its catalog, from a row of {@code managed_table}. */
    public static TableIdentifier nameIn(ResultSet row) throws SQLException {
        return TableIdentifier.of(
                Namespace.of((String[]) row.getArray("namespace").getArray()), row.getString("name"));
    }

    private Optional<String> kindOf(TableIdentifier name) {
        check(name.namespace(), name.name());
        return jdbc.sql("""
                        select 'Table' from managed_table where id = ? and dropped_at is null
                        union all select 'View' from catalog_view where namespace = ? and name = ? limit 1""")
                .params(idOf(name), levels(name.namespace()), name.name())
                .query(String.class)
                .optional();
    }
}
