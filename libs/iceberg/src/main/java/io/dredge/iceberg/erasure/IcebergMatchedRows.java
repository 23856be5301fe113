package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.tables.StepJson;
import java.util.List;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to rewrite a matched file without searching it again.
 *
 * @param removed the rows that go, as a packed bitmap
 * @param blanked the rows that stay without their values
 * @param kept some version that outlives the erasure reads the file
 */
record IcebergMatchedRows(
        FileContent content,
        FileFormat format,
        long rows,
        @Nullable Long firstRowId,
        List<Integer> equalityIds,
        String removed,
        String blanked,
        boolean kept) {

    static IcebergMatchedRows of(MatchedFile matchedFile) {
        return StepJson.read(matchedFile.detail(), IcebergMatchedRows.class);
    }
}
