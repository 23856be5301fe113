package io.dredge.store.erasure;

import io.dredge.core.erasure.FollowedDeclaration;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.store.Json;
import io.dredge.store.table.TableDirectory;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** What each table has declared of the people in it. */
@Component
public record DeclarationStore(JdbcClient jdbc) {
    public record Declared(TableRef table, PrivacyDeclaration declaration) {}

    /** @param commits how many the coordinator has counted */
    public record Managed(TableRef ref, long commits, PrivacyDeclaration declaration) {}

    public PrivacyDeclaration of(UUID table) {
        return parse(jsonOf(table));
    }

    /** The tables that declare any of the types, dropped ones included. */
    public List<Declared> declaring(Collection<String> types) {
        return jdbc.sql("select * from table_identity join managed_table on key = table_key"
                        + " where types && :types::text[] order by id")
                .param("types", types.toArray(String[]::new))
                .query((row, number) ->
                        new Declared(TableDirectory.ROW.mapRow(row, number), parse(row.getString("declaration"))))
                .list();
    }

    /** Also those that declare nothing, and dropped ones. */
    public List<Managed> everyTable() {
        return jdbc.sql("select * from managed_table left join table_identity on table_key = key")
                .query((row, number) -> new Managed(
                        TableDirectory.ROW.mapRow(row, number),
                        row.getLong("commit_count"),
                        parse(row.getString("declaration"))))
                .list();
    }

    public Set<String> types() {
        return new TreeSet<>(jdbc.sql("select distinct unnest(types) from table_identity")
                .query((row, number) -> row.getString(1))
                .list());
    }

    /** Reads a declaration, and keeps others from changing it until the transaction ends. */
    public PrivacyDeclaration lock(UUID table) {
        jdbc.sql("insert into table_identity values (?, ?, '{}') on conflict (table_key) do update"
                        + " set types = table_identity.types")
                .params(table, Json.write(PrivacyDeclaration.NONE))
                .update();
        return of(table);
    }

    /** Stores a declaration that was {@linkplain #lock locked}. */
    public void change(UUID table, PrivacyDeclaration next) {
        jdbc.sql("update table_identity set declaration = ?, types = ?, changed_at = now() where table_key = ?")
                .params(Json.write(next), next.identities().keySet().toArray(String[]::new), table)
                .update();
    }

    /**
     * Brings a table's declaration up to date with its schema, and stores what has changed: expiry and erasure make a
     * table forget the schemas that show which column took a declared name.
     */
    public FollowedDeclaration follow(Table table) {
        UUID key = table.ref().key();
        String json = jsonOf(key);
        PrivacyDeclaration stored = parse(json);
        FollowedDeclaration followed = new FollowedDeclaration(
                stored, json == null ? List.of() : table.erasure().columns());
        PrivacyDeclaration next = followed.declaration();
        // A table that was loaded before the owner declared a new column does not show it, and must change nothing.
        if (!next.equals(stored) && followed.doubts().isEmpty()) {
            jdbc.sql(
                            "update table_identity set declaration = ?, changed_at = case when ? then changed_at else now() end"
                                    + " where table_key = ? and declaration = ?")
                    .params(Json.write(next), next.hasSameColumnsAs(stored), key)
                    .param(json)
                    .update();
        }
        return followed;
    }

    private @Nullable String jsonOf(UUID table) {
        return jdbc.sql("select declaration from table_identity where table_key = ?")
                .param(table)
                .query(String.class)
                .optional()
                .orElse(null);
    }

    /** Reads the column {@code declaration}, which is null in an outer join. */
    public static PrivacyDeclaration parse(@Nullable String json) {
        return json == null ? PrivacyDeclaration.NONE : Json.MAPPER.readValue(json, PrivacyDeclaration.class);
    }
}
