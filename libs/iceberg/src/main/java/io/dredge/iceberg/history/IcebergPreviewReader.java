package io.dredge.iceberg.history;

import io.dredge.core.history.PreviewQuery;
import io.dredge.iceberg.compaction.IcebergScanFilter;
import io.dredge.iceberg.schema.IcebergColumns;
import io.dredge.tables.filter.RowFilter;
import io.dredge.tables.preview.BasePreview;
import io.dredge.tables.schema.TableColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Supplies a preview's rows with Iceberg's own reader. */
final class IcebergPreviewReader extends BasePreview {
    private final IcebergGenerics.ScanBuilder scan;

    private IcebergPreviewReader(IcebergGenerics.ScanBuilder scan, Schema schema, PreviewQuery request) {
        super(IcebergColumns.of(schema), request);
        this.scan = scan;
    }

    /** As in SQL, the present has today's columns and the past has those of its time. */
    static PreviewQuery.Rows read(Table table, Snapshot snapshot, PreviewQuery request) {
        IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table);
        return snapshot.equals(table.currentSnapshot())
                ? new IcebergPreviewReader(scan, table.schema(), request).read()
                : new IcebergPreviewReader(
                                scan.useSnapshot(snapshot.snapshotId()),
                                SnapshotUtil.schemaFor(table, snapshot.snapshotId()),
                                request)
                        .read();
    }

    /** Iceberg's own filter skips files, but lets through some rows with nulls. */
    @Override
    protected void scan(List<TableColumn> columns, RowFilter filter, Predicate<Object> more) {
        try (CloseableIterable<Record> rows = scan.where(IcebergScanFilter.of(filter))
                .select(columns.stream().map(TableColumn::name).toList())
                .build()) {
            for (Record row : rows) {
                if (!more.test(row)) {
                    return;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected @Nullable Object valueIn(Object struct, TableColumn field) {
        return ((Record) struct).getField(field.name());
    }
}
