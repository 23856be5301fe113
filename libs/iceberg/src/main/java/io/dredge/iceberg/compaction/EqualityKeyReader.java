package io.dredge.iceberg.compaction;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.files.ParquetLayout;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.iceberg.files.StoredValues;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.scan.ColumnCursor;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.iceberg.Accessor;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Reads the columns of an equality delete, from data and delete files alike, and gives each row's key and position. */
final class EqualityKeyReader {
    private final List<Integer> ids;
    private final Schema schema;
    private final ParquetLayout layout;
    private final RewriteEngine engine;
    private final RowFiles rowFiles;

    EqualityKeyReader(TableMetadata table, List<Integer> ids, Storage storage) {
        this.ids = ids;
        engine = new RewriteEngine(storage);
        rowFiles = new RowFiles(table, new StorageFileIO(storage));
        // A column that was dropped since still decides what the delete hits.
        Schema whole = Stream.concat(
                        Stream.of(table.schema()),
                        table.schemas().stream()
                                .sorted(Comparator.comparingInt(Schema::schemaId)
                                        .reversed()))
                .filter(candidate -> ids.stream()
                        .allMatch(id -> candidate.accessorForField(id) != null
                                && candidate.findType(id).isPrimitiveType()))
                .findFirst()
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.TABLE_NOT_MAINTAINABLE,
                        "An equality delete names the field ids " + ids
                                + ", which are plain columns in none of the table's schemas"));
        schema = TypeUtil.select(whole, Set.copyOf(ids));
        layout = new ParquetLayout(table, schema);
    }

    void read(DataEntry file, ObjIntConsumer<EqualityKey> keys) {
        if (file.format() != FileFormat.PARQUET || !readColumns(file.location(), file.size(), keys)) {
            rowFiles.read(file, schema, rowsAsKeys(keys));
        }
    }

    void read(DeleteEntry file, ObjIntConsumer<EqualityKey> keys) {
        if (file.format() != FileFormat.PARQUET || !readColumns(file.location(), file.length(), keys)) {
            rowFiles.read(file, schema, rowsAsKeys(keys));
        }
    }

    /** The quick way, for a file that stores every column just as the schema has it. */
    private boolean readColumns(String location, long size, ObjIntConsumer<EqualityKey> keys) {
        ParquetFile file = engine.open(location, size);
        Map<Integer, ColumnDescriptor> stored = ParquetLayout.leavesById(layout.withIds(file.schema()));
        ColumnCursor[] cursors = new ColumnCursor[ids.size()];
        boolean[] binary = new boolean[cursors.length];
        for (int column = 0; column < cursors.length; column++) {
            ColumnDescriptor leaf = stored.get(ids.get(column));
            PrimitiveType expected = layout.leaf(ids.get(column)).orElseThrow().getPrimitiveType();
            if (leaf == null || !isSame(leaf.getPrimitiveType(), expected)) {
                return false;
            }
            cursors[column] = file.cursor(ColumnPath.get(leaf.getPath()));
            binary[column] = !expected.getPrimitiveTypeName().javaType.isPrimitive();
        }
        EqualityKey key = new EqualityKey(cursors.length);
        for (int row = 0, rows = Math.toIntExact(file.rows()); row < rows; row++) {
            key.clear();
            for (int column = 0; column < cursors.length; column++) {
                ColumnCursor cursor = cursors[column];
                if (!cursor.next()) {
                    throw new DredgeException(ErrorCode.CORRUPT_FILE, location + " has fewer values than rows");
                } else if (cursor.isNull()) {
                    key.addNull(column);
                } else if (binary[column]) {
                    key.add(cursor.array(), cursor.offset(), cursor.length());
                } else {
                    key.add(cursor.asLong());
                }
            }
            keys.accept(key, row);
        }
        return true;
    }

    /** Floating-point values never are, as a NaN can be stored in many ways. */
    private static boolean isSame(PrimitiveType stored, PrimitiveType expected) {
        PrimitiveTypeName name = expected.getPrimitiveTypeName();
        return stored.getPrimitiveTypeName() == name
                && name != PrimitiveTypeName.FLOAT
                && name != PrimitiveTypeName.DOUBLE
                && (name != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                        || stored.getTypeLength() == expected.getTypeLength())
                && Objects.equals(stored.getLogicalTypeAnnotation(), expected.getLogicalTypeAnnotation());
    }

    private Consumer<Record> rowsAsKeys(ObjIntConsumer<EqualityKey> keys) {
        List<Accessor<StructLike>> accessors =
                ids.stream().map(schema::accessorForField).toList();
        InternalRecordWrapper internal = new InternalRecordWrapper(schema.asStruct());
        EqualityKey key = new EqualityKey(ids.size());
        int[] position = {0};
        return row -> {
            key.clear();
            for (int column = 0; column < accessors.size(); column++) {
                Object value = accessors.get(column).get(internal.wrap(row));
                if (value == null) {
                    key.addNull(column);
                } else {
                    add(key, StoredValues.toStored(accessors.get(column).type(), value));
                }
            }
            keys.accept(key, position[0]++);
        };
    }

    private static void add(EqualityKey key, Object stored) {
        if (stored instanceof byte[] bytes) {
            key.add(bytes, 0, bytes.length);
        } else if (stored instanceof Boolean flag) {
            key.add(flag ? 1 : 0);
        } else if (stored instanceof Float || stored instanceof Double) {
            key.add(Double.doubleToLongBits(((Number) stored).doubleValue()));
        } else {
            key.add(((Number) stored).longValue());
        }
    }
}
