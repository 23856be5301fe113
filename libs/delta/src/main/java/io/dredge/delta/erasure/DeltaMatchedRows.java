package io.dredge.delta.erasure;

import io.dredge.delta.actions.FileAction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;

/** A file that holds someone, and the positions of their rows, as they pass from the search to the rewrite. */
record DeltaMatchedRows(FileAction file, byte[] packed) {
    static DeltaMatchedRows of(FileAction file, RoaringBitmap rows) {
        rows.runOptimize();
        ByteBuffer packed = ByteBuffer.allocate(rows.serializedSizeInBytes());
        rows.serialize(packed);
        return new DeltaMatchedRows(file, packed.array());
    }

    RoaringBitmap rows() {
        RoaringBitmap rows = new RoaringBitmap();
        try {
            rows.deserialize(ByteBuffer.wrap(packed));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }
}
