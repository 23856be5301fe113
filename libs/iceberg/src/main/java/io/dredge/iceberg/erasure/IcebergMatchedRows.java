package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.tables.StepJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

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

    static String pack(RoaringBitmap rows) {
        rows.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(rows.serializedSizeInBytes());
        rows.serialize(bytes);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    static RoaringBitmap unpack(String packed) {
        RoaringBitmap rows = new RoaringBitmap();
        try {
            rows.deserialize(ByteBuffer.wrap(Base64.getDecoder().decode(packed)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }
}
