package io.dredge.iceberg.history;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.history.PreviewQuery;
import io.dredge.core.history.PreviewValues;
import io.dredge.iceberg.compaction.FileFilter;
import io.dredge.iceberg.schema.IcebergColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Reads a few rows with Iceberg's own reader. */
final class IcebergPreviewReader {
    private IcebergPreviewReader() {}

    static PreviewQuery.Rows read(Table table, Snapshot snapshot, PreviewQuery request) {
        // As in SQL, the present has today's columns and the past has those of its time.
        boolean current = snapshot.equals(table.currentSnapshot());
        Schema schema = current ? table.schema() : SnapshotUtil.schemaFor(table, snapshot.snapshotId());
        Schema shown = request.columns().isEmpty()
                ? schema
                : new Schema(request.columns().stream()
                        .distinct()
                        .map(name -> column(schema, name))
                        .toList());
        IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table);
        if (!current) {
            scan.useSnapshot(snapshot.snapshotId());
        }
        scan.where(SqlNullFilter.of(new FileFilter(schema).parse(request.where())));
        try (CloseableIterable<Record> rows = scan.select(
                        shown.columns().stream().map(Types.NestedField::name).toList())
                .build()) {
            return request.take(
                    IcebergColumns.of(shown).shape(List.of(), List.of()).columns(),
                    StreamSupport.stream(rows.spliterator(), false)
                            .map(row -> values(row, shown))
                            .iterator());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Types.NestedField column(Schema schema, String name) {
        Types.NestedField column = schema.asStruct().field(name);
        if (column == null) {
            throw new DredgeException(ErrorCode.UNKNOWN_COLUMN, "That version has no top-level column '" + name + "'");
        }
        return column;
    }

    private static List<@Nullable Object> values(Record row, Schema shown) {
        List<@Nullable Object> values = new ArrayList<>();
        shown.columns()
                .forEach(column ->
                        values.add(PreviewValues.json(row.getField(column.name()), IcebergPreviewReader::unwrap)));
        return values;
    }

    private static Object unwrap(Object value) {
        if (value instanceof Record struct) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            struct.struct().fields().forEach(field -> fields.put(field.name(), struct.getField(field.name())));
            return fields;
        }
        return value;
    }
}
