package io.dredge.api;

import io.dredge.core.table.Table;
import io.dredge.core.table.TableLoader;
import io.dredge.store.table.TableDirectory;
import org.springframework.stereotype.Component;

/** Loads the table that a request names. */
@Component
public record RequestedTableLoader(TableDirectory directory, TableLoader tables) {
    public Table toRead(String id) {
        return tables.load(directory.require(id));
    }

    public Table toChange(String id) {
        Table table = toRead(id);
        table.requireWritable();
        return table;
    }
}
