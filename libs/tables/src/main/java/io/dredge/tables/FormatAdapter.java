package io.dredge.tables;

import io.dredge.core.table.Format;
import io.dredge.core.table.TableLoader;

/** Opens the tables of one format. */
public interface FormatAdapter extends TableLoader {
    Format format();
}
