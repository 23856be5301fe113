package io.dredge.rewrite.model;

import java.util.Map;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.roaringbitmap.RoaringBitmap;

/**
 * A Parquet file to rewrite.
 *
 * @param removed positions of the rows to leave out; those past the end of the file are ignored
 * @param fills values that the file does not store, by leaf of the target schema
 */
public record Input(String location, long size, RoaringBitmap removed, Map<ColumnPath, Fill> fills) {
    public Input {
        fills = Map.copyOf(fills);
    }

    public static Input of(String location, long size) {
        return new Input(location, size, new RoaringBitmap(), Map.of());
    }

    public Input without(RoaringBitmap positions) {
        return new Input(location, size, positions, fills);
    }

    public Input filling(Map<ColumnPath, Fill> values) {
        return new Input(location, size, removed, values);
    }
}
