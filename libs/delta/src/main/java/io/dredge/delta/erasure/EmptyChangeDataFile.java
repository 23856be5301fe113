package io.dredge.delta.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.erasure.IdentitySearch;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.commit.DeltaCommitBuilder;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.ParquetSchemas;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** A change data file without rows. */
final class EmptyChangeDataFile {
    private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

    private EmptyChangeDataFile() {}

    static FileAction write(DeltaSnapshot table) {
        Type kind = Types.optional(PrimitiveType.PrimitiveTypeName.BINARY)
                .as(LogicalTypeAnnotation.stringType())
                .named("_change_type");
        ParquetMetadata footer = new ParquetMetadata(
                new FileMetaData(
                        ParquetSchemas.of(table.schema().dataColumns(), List.of(kind)),
                        Map.of(),
                        DeltaCommitBuilder.ENGINE),
                List.of());
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(MAGIC);
        try {
            Util.writeFileMetaData(new ParquetMetadataConverter().toParquetMetadata(1, footer), file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        file.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(file.size() - MAGIC.length)
                .array());
        file.writeBytes(MAGIC);
        String path = "_change_data/" + IdentitySearch.OUTPUT_PREFIX + UUID.randomUUID() + ".parquet";
        table.storage().write(table.root() + "/" + path, file.toByteArray());
        Map<String, @Nullable String> partition = new HashMap<>();
        table.schema().partitionColumns().forEach(column -> partition.put(column.physicalName(), null));
        return FileAction.changeData(path, partition, file.size());
    }
}
