package io.dredge.iceberg.files;

import io.dredge.rewrite.model.ColumnSummary;
import io.dredge.rewrite.model.OutputFile;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.apache.parquet.io.api.Binary;

/** A manifest's statistics for a file that the engine wrote, under the table's metrics modes. */
public final class FileMetrics {
    private final Map<Integer, Long> sizes = new HashMap<>();
    private final Map<Integer, Long> values = new HashMap<>();
    private final Map<Integer, Long> nulls = new HashMap<>();
    private final Map<Integer, Long> nans = new HashMap<>();
    private final Map<Integer, ByteBuffer> lower = new HashMap<>();
    private final Map<Integer, ByteBuffer> upper = new HashMap<>();

    private FileMetrics() {}

    public static MetricsConfig config(TableMetadata table) {
        return MetricsConfig.from(table.properties(), table.schema(), table.sortOrder());
    }

    /** The file's leaves have field ids, and the physical types that the spec gives to the schema's types. */
    public static Metrics of(OutputFile file, Schema schema, MetricsConfig config) {
        FileMetrics metrics = new FileMetrics();
        for (ColumnSummary column : file.columns()) {
            var id = column.column().getPrimitiveType().getId();
            String name = id == null ? null : schema.findColumnName(id.intValue());
            if (id != null && name != null) {
                metrics.add(id.intValue(), schema.findType(id.intValue()), config.columnMode(name), column);
            }
        }
        return new Metrics(
                file.rows(), metrics.sizes, metrics.values, metrics.nulls, metrics.nans, metrics.lower, metrics.upper);
    }

    private void add(int id, Type type, MetricsMode mode, ColumnSummary column) {
        if (mode instanceof MetricsModes.None) {
            return;
        }
        sizes.put(id, column.size());
        if (column.column().getMaxRepetitionLevel() > 0) {
            return;
        }
        values.put(id, column.values());
        nulls.put(id, column.nulls());
        if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
            nans.put(id, column.nans());
        }
        Binary least = column.lower();
        Binary greatest = column.upper();
        if (least != null && greatest != null && !(mode instanceof MetricsModes.Counts)) {
            int length = mode instanceof MetricsModes.Truncate truncate ? truncate.length() : Integer.MAX_VALUE;
            addBounds(id, type, least.getBytes(), greatest.getBytes(), length);
        }
    }

    private void addBounds(int id, Type type, byte[] plainLeast, byte[] plainGreatest, int length) {
        Object least = StoredValues.fromPlain(type, plainLeast);
        Object greatest = StoredValues.fromPlain(type, plainGreatest);
        if (type.typeId() == Type.TypeID.STRING) {
            least = UnicodeUtil.truncateStringMin((String) least, length);
            greatest = UnicodeUtil.truncateStringMax((String) greatest, length);
        } else if (type.typeId() == Type.TypeID.BINARY) {
            least = BinaryUtil.truncateBinaryMin((ByteBuffer) least, length);
            greatest = BinaryUtil.truncateBinaryMax((ByteBuffer) greatest, length);
        } else if (type.typeId() == Type.TypeID.GEOMETRY || type.typeId() == Type.TypeID.GEOGRAPHY) {
            return;
        }
        lower.put(id, Conversions.toByteBuffer(type, least));
        if (greatest != null) {
            upper.put(id, Conversions.toByteBuffer(type, greatest));
        }
    }

    /** What a manifest entry says of its file. */
    public static Metrics listedFor(ContentFile<?> file) {
        return new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                file.lowerBounds(),
                file.upperBounds());
    }
}
