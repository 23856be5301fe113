package io.dredge.platform.erasure;

import io.dredge.core.erasure.Declaration;
import io.dredge.core.table.TableRef;
import io.dredge.platform.tables.TableDirectory;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** What each table has declared of the people in it. */
@Component
public class Declarations {
    private static final JsonMapper JSON = new JsonMapper();

    private final JdbcClient jdbc;

    public record Declared(TableRef table, Declaration declaration, Instant changedAt) {}

    public Declarations(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    public Declaration of(UUID table) {
        return jdbc.sql("select declaration from table_identity where table_key = ?")
                .param(table)
                .query((row, number) -> parse(row.getString(1)))
                .optional()
                .orElse(Declaration.NONE);
    }

    /** The tables that declare any of the types, dropped ones included. */
    public List<Declared> declaring(Collection<String> types) {
        return jdbc.sql("select * from table_identity join managed_table on key = table_key"
                        + " where types && :types::text[] order by id")
                .param("types", types.toArray(String[]::new))
                .query((row, number) -> new Declared(
                        TableDirectory.ROW.mapRow(row, number),
                        parse(row.getString("declaration")),
                        row.getTimestamp("changed_at").toInstant()))
                .list();
    }

    public Set<String> types() {
        return new TreeSet<>(jdbc.sql("select distinct unnest(types) from table_identity")
                .query((row, number) -> row.getString(1))
                .list());
    }

    /** Reads a declaration, and keeps others from changing it until the transaction ends. */
    public Declaration lock(UUID table) {
        jdbc.sql("insert into table_identity values (?, ?, '{}') on conflict (table_key) do update"
                        + " set types = table_identity.types")
                .params(table, JSON.writeValueAsString(Declaration.NONE))
                .update();
        return of(table);
    }

    /** Stores a declaration that was {@linkplain #lock locked}. */
    public void change(UUID table, Declaration next) {
        jdbc.sql("update table_identity set declaration = :next, types = :types, changed_at = now()"
                        + " where table_key = :table")
                .param("next", JSON.writeValueAsString(next))
                .param("types", next.identities().keySet().toArray(String[]::new))
                .param("table", table)
                .update();
    }

    /** Reads the column {@code declaration}, which is null in an outer join. */
    public static Declaration parse(@Nullable String json) {
        return json == null ? Declaration.NONE : JSON.readValue(json, Declaration.class);
    }
}
