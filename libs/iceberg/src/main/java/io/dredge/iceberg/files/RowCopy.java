package io.dredge.iceberg.files;

import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.iceberg.text.StoredText;
import io.dredge.iceberg.text.TextRestorer;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.storage.Storage;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.roaringbitmap.RoaringBitmap;

/** Reads a data file's rows in order to write them again. It refuses a file in which that would change a value. */
public record RowCopy(Storage storage, TableMetadata table, ParquetLayout layout) {
    /** The format and the partitioning are those of the file that the rows go to. */
    public void read(
            DataEntry file, RoaringBitmap skipped, FileFormat format, PartitionSpec spec, Consumer<Record> rows) {
        RowCopyCheck.require(new RewriteEngine(storage), layout, file);
        Set<Integer> constants = table.spec(file.partition().spec()).identitySourceIds();
        int[] next = {0};
        try (TextRestorer text = new TextRestorer(textOf(file), constants, format, spec)) {
            new RowFiles(table, new StorageFileIO(storage)).read(file, layout.schema(), row -> {
                int position = next[0]++;
                if (!skipped.contains(position)) {
                    rows.accept(text.restore(row, position));
                }
            });
        }
        file.requireRows(next[0]);
    }

    public StoredText textOf(DataEntry file) {
        return new StoredText(storage, file.location(), file.format(), file.size());
    }
}
