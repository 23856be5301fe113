package io.dredge.iceberg.compaction;

import io.dredge.iceberg.files.DataEntry;
import io.dredge.rewrite.model.RewriteResult;
import io.dredge.rewrite.model.RowMap;
import io.dredge.storage.Storage;
import io.dredge.storage.Upload;
import io.dredge.tables.erasure.PackedRows;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a group's rows went, kept until its commit. A row's place is its number among all the rows written.
 *
 * @param removed the positions that were left out, as {@link PackedRows} by the input's index
 * @param reordered the rows did not keep the order of the inputs
 * @param mapFile for reordered rows, a file that holds each input row's place as an int, if one was written
 */
record RewrittenRowPositions(
        Map<Integer, String> removed,
        boolean reordered,
        @Nullable String mapFile) {
    private static final int WINDOW_ROWS = 1 << 18;

    static RewrittenRowPositions of(List<RoaringBitmap> removed, boolean reordered, @Nullable String mapFile) {
        Map<Integer, String> serialised = new HashMap<>();
        for (int input = 0; input < removed.size(); input++) {
            if (!removed.get(input).isEmpty()) {
                serialised.put(input, PackedRows.pack(removed.get(input)));
            }
        }
        return new RewrittenRowPositions(serialised, reordered, mapFile);
    }

    static void writeMap(Storage storage, String location, RewriteResult result, RowMap map) {
        ByteBuffer window = ByteBuffer.allocate(WINDOW_ROWS * Integer.BYTES);
        try (Upload upload = storage.create(location)) {
            for (int input = 0; input < result.inputRows().size(); input++) {
                for (long row = 0, rows = result.inputRows().get(input); row < rows; row++) {
                    window.putInt(Math.toIntExact(map.find(input, row)));
                    if (!window.hasRemaining()) {
                        upload.write(window.array(), 0, window.position());
                        window.clear();
                    }
                }
            }
            upload.write(window.array(), 0, window.position());
            upload.finish();
        }
    }

    /**
     * Reports the places of those of the given rows that were written.
     *
     * @param positions by the input's location
     * @return false if the place of one is not known
     */
    boolean find(Storage storage, List<DataEntry> inputs, Map<String, RoaringBitmap> positions, LongConsumer places) {
        long rowsBefore = 0;
        long writtenBefore = 0;
        for (int input = 0; input < inputs.size(); input++) {
            DataEntry file = inputs.get(input);
            RoaringBitmap gone =
                    removed.containsKey(input) ? PackedRows.unpack(removed.get(input)) : new RoaringBitmap();
            RoaringBitmap wanted = RoaringBitmap.andNot(positions.getOrDefault(file.location(), gone), gone);
            wanted.remove(file.rows(), 1L << 32);
            if (!reordered) {
                for (int position : wanted) {
                    places.accept(writtenBefore + position - gone.rankLong(position));
                }
            } else if (mapFile != null) {
                readMap(storage, mapFile, rowsBefore, wanted, places);
            } else if (!wanted.isEmpty()) {
                return false;
            }
            rowsBefore += file.rows();
            writtenBefore += file.rows() - gone.getLongCardinality();
        }
        return true;
    }

    private static void readMap(
            Storage storage, String location, long firstRow, RoaringBitmap wanted, LongConsumer places) {
        ByteBuffer window = ByteBuffer.allocate(0);
        int start = 0;
        for (int position : wanted) {
            if (position - start >= window.capacity() / Integer.BYTES) {
                start = position;
                window = ByteBuffer.allocate(Math.min(WINDOW_ROWS, wanted.last() - start + 1) * Integer.BYTES);
                storage.read(location, (firstRow + start) * Integer.BYTES, window.array(), 0, window.capacity());
            }
            places.accept(window.getInt((position - start) * Integer.BYTES));
        }
    }
}
