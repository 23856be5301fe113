package io.dredge.iceberg.erasure;

import io.dredge.tables.erasure.StoredColumns;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data or delete file that can be written again under its own schema. A column's id is its field id. */
interface RewritableFile extends StoredColumns {
    Set<String> leaves();

    /** The format in which a copy keeps every value. It may read the whole file. */
    FileFormat copyFormat();

    /**
     * Writes a copy, which may have no rows, in the format of its extension. Its header has no more than these pairs.
     */
    ReplacementFileEntry copy(Edit edit, Map<String, String> header, String location);

    /**
     * @param rows how many the table lists the file with
     * @param blanked the rows in which {@code columns} are emptied
     * @param nullable the leaves that the table lets be null, even if the file requires them
     * @param firstRowId if set, each row's id is written out, since its position may no longer give it
     */
    record Edit(
            long rows,
            RoaringBitmap removed,
            RoaringBitmap blanked,
            Set<Integer> columns,
            Set<Integer> nullable,
            @Nullable Long firstRowId) {

        long remaining() {
            return rows - removed.getLongCardinality();
        }
    }
}
