package io.dredge.iceberg.files;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to read a data file, in a form that survives JSON.
 *
 * @param sequence its data sequence number
 */
public record DataEntry(
        String location,
        FileFormat format,
        long size,
        long rows,
        PartitionId partition,
        long sequence,
        @Nullable Long firstRowId) {

    /** From a manifest's entry. */
    public static DataEntry of(ContentFile<?> file, PartitionId partition) {
        return new DataEntry(
                file.location(),
                file.format(),
                file.fileSizeInBytes(),
                file.recordCount(),
                partition,
                file.dataSequenceNumber(),
                file.firstRowId());
    }

    /** Fails unless the file holds as many rows as its manifest says. */
    public void requireRows(long found) {
        if (found != rows) {
            throw new DredgeException(
                    ErrorCode.CHECK_FAILED,
                    location + " holds " + found + " rows, but the table lists it with " + rows);
        }
    }

    /** The internal values, by field id, that readers take from the file's partition and not from the file. */
    public Map<Integer, @Nullable Object> identityValues(PartitionSpec spec, Schema schema) {
        Map<Integer, @Nullable Object> values = new HashMap<>();
        for (int i = 0; i < spec.fields().size(); i++) {
            PartitionField field = spec.fields().get(i);
            Type type = schema.findType(field.sourceId());
            if (field.transform().isIdentity() && type != null) {
                values.put(field.sourceId(), partition.value(i, type));
            }
        }
        return values;
    }
}
