package io.dredge.iceberg.files;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.iceberg.text.StoredText;
import io.dredge.iceberg.text.TextRestorer;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.calendar.StoredTimes;
import io.dredge.rewrite.column.ValueOrder;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType;
import org.roaringbitmap.RoaringBitmap;

/** Reads a data file's rows in order to write them again. It refuses a file in which that would change a value. */
public record RowCopy(Storage storage, TableMetadata table, ParquetLayout layout) {
    /** The format and the partitioning are those of the file that the rows go to. */
    public void read(
            DataEntry file, RoaringBitmap skipped, FileFormat format, PartitionSpec spec, Consumer<Record> rows) {
        requireExactValues(file);
        Set<Integer> constants = table.spec(file.partition().spec()).identitySourceIds();
        int[] next = {0};
        try (TextRestorer text = new TextRestorer(textOf(file), constants, format, spec)) {
            files().read(file, layout.schema(), row -> {
                int position = next[0]++;
                if (!skipped.contains(position)) {
                    rows.accept(text.restore(row, position));
                }
            });
        }
        file.requireRows(next[0]);
    }

    public RowFiles files() {
        return new RowFiles(table, new StorageFileIO(storage));
    }

    public StoredText textOf(DataEntry file) {
        return new StoredText(storage, file.location(), file.format(), file.size());
    }

    /** Refuses a Parquet file if Iceberg's Java objects cannot hold its values as they are. */
    private void requireExactValues(DataEntry entry) {
        if (entry.format() != FileFormat.PARQUET) {
            return;
        }
        ParquetFile file = new RewriteEngine(storage).open(entry.location(), entry.size());
        ParquetLayout.leavesById(layout.withIds(file.schema()))
                .forEach((id, stored) -> layout.leaf(id)
                        .flatMap(declared -> fault(file, stored, declared))
                        .ifPresent(fault -> {
                            throw new DredgeException(
                                    ErrorCode.UNSUPPORTED,
                                    "Cannot rewrite " + entry.location() + ": column "
                                            + layout.schema().findColumnName(id) + " " + fault);
                        }));
    }

    private static Optional<String> fault(ParquetFile file, ColumnDescriptor stored, ColumnDescriptor declared) {
        PrimitiveType from = stored.getPrimitiveType();
        if (ValueOrder.of(from) == ValueOrder.UNSIGNED
                && file.anyRow(ColumnPath.get(stored.getPath()), value -> value.asLong() < 0)) {
            return Optional.of("has an unsigned number with its highest bit set, on which Iceberg's readers disagree");
        }
        Optional<ChronoUnit> unit = StoredTimes.unitOf(declared.getPrimitiveType());
        return StoredTimes.unitOf(from)
                .filter(own -> unit.isPresent()
                        && own.getDuration().compareTo(unit.get().getDuration()) < 0)
                .map(own -> "is stored in a finer unit than the table's, on which Iceberg's readers disagree");
    }
}
