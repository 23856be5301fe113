package io.dredge.tables.erasure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dredge.storage.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/** A Parquet file without rows, which the engine would not write. */
public final class EmptyParquetFile {
    private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

    private EmptyParquetFile() {}

    /** Returns its size. */
    public static int write(Storage storage, String location, MessageType schema, String createdBy) {
        ParquetMetadata footer = new ParquetMetadata(new FileMetaData(schema, Map.of(), createdBy), List.of());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            bytes.write(MAGIC);
            Util.writeFileMetaData(new ParquetMetadataConverter().toParquetMetadata(1, footer), bytes);
            BytesUtils.writeIntLittleEndian(bytes, bytes.size() - MAGIC.length);
            bytes.write(MAGIC);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        storage.write(location, bytes.toByteArray());
        return bytes.size();
    }
}
