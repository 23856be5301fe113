package io.dredge.hudi.files;

import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.model.Input;
import io.dredge.rewrite.scan.ParquetFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.roaringbitmap.RoaringBitmap;

/**
 * Some of a Parquet file's rows.
 *
 * @param removed the positions of the others
 */
public record Rows(String location, long size, ParquetFile file, RoaringBitmap removed) {
    public static final ColumnPath KEY = ColumnPath.get(HoodieRecord.RECORD_KEY_METADATA_FIELD);

    public static Rows of(RewriteEngine engine, String location, long size) {
        return new Rows(location, size, engine.open(location, size), new RoaringBitmap());
    }

    public long count() {
        return file.rows() - removed.getLongCardinality();
    }

    /** About how much of the file they take up. */
    public long bytes() {
        return file.rows() == 0 ? 0 : Math.round((double) size * count() / file.rows());
    }

    public Rows without(RoaringBitmap more) {
        return new Rows(location, size, file, RoaringBitmap.or(removed, more));
    }

    public Rows only(RoaringBitmap chosen) {
        return without(RoaringBitmap.flip(chosen, 0, file.rows()));
    }

    /** Only those from one position up to another. */
    public Rows between(long from, long to) {
        return without(
                RoaringBitmap.or(RoaringBitmap.bitmapOfRange(0, from), RoaringBitmap.bitmapOfRange(to, file.rows())));
    }

    public Input input() {
        return Input.of(location, size).without(removed);
    }
}
