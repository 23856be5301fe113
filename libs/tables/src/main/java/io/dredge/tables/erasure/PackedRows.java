package io.dredge.tables.erasure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.roaringbitmap.RoaringBitmap;

/** The positions of rows as text, in which form they pass from the search to the rewrite. */
public final class PackedRows {
    private PackedRows() {}

    public static String pack(RoaringBitmap rows) {
        rows.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(rows.serializedSizeInBytes());
        rows.serialize(bytes);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    public static RoaringBitmap unpack(String packed) {
        RoaringBitmap rows = new RoaringBitmap();
        try {
            rows.deserialize(ByteBuffer.wrap(Base64.getDecoder().decode(packed)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }
}
