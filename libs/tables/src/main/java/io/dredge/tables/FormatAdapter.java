package io.dredge.tables;

import io.dredge.core.table.Format;
import io.dredge.core.table.TableLoader;
import java.util.Optional;

/** Opens the tables of one format, and recognises them in a listing. */
public interface FormatAdapter extends TableLoader {
    Format format();

    /** The location of the table that this file shows to exist, if it is such a file. Makes no storage call. */
    Optional<String> tableMarkedBy(String file);
}
