package io.dredge.store.table;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Format;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Writers;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads the list of managed tables, which the coordinator keeps. */
@Component
public class TableDirectory {
    /** Maps a row of {@code managed_table}. */
    public static final RowMapper<TableRef> ROW = (row, number) -> new TableRef(
            row.getObject("key", UUID.class),
            row.getString("id"),
            Format.valueOf(row.getString("format")),
            row.getString("location"),
            Writers.valueOf(row.getString("writers")),
            row.getBoolean("by_location"),
            row.getObject("dropped_at") != null);

    private final JdbcClient jdbc;

    public TableDirectory(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** The table that users call {@code id}. */
    public TableRef require(String id) {
        return jdbc.sql("select * from managed_table where id = ? and dropped_at is null")
                .param(id)
                .query(ROW)
                .optional()
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.TABLE_NOT_FOUND,
                        "There is no table '" + id + "'. An id has the form lake.namespace.table"));
    }

    /** Finds a dropped table too, while its files are kept. */
    public Optional<TableRef> find(UUID key) {
        return jdbc.sql("select * from managed_table where key = ?")
                .param(key)
                .query(ROW)
                .optional();
    }

    /** Every table, dropped ones included. */
    public List<TableRef> all() {
        return jdbc.sql("select * from managed_table").query(ROW).list();
    }
}
