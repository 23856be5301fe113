package io.dredge.delta.erasure;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.FileAction;
import io.dredge.tables.erasure.PackedRows;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A file that holds someone, and the positions of their rows, as they pass from the search to the rewrite.
 *
 * @param footer the key-value pairs that its footer keeps, if that shows someone
 */
record DeltaMatchedRows(
        FileAction file, String packed, @Nullable Map<String, String> footer) {
    static DeltaMatchedRows of(MatchedFile matchedFile) {
        return DeltaLogJson.read(matchedFile.detail(), DeltaMatchedRows.class);
    }

    RoaringBitmap rows() {
        return PackedRows.unpack(packed);
    }
}
