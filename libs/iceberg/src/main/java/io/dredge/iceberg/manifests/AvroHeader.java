package io.dredge.iceberg.manifests;

import io.dredge.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;

/** The schema of an Avro file, and the key-value pairs that its writer added. */
public record AvroHeader(Schema schema, Map<String, String> metadata) {
    /** Reads only the start of the file, which may be large. */
    public static AvroHeader read(Storage storage, String location) {
        try (InputStream content = storage.open(location, 0);
                DataFileStream<Object> file = new DataFileStream<>(content, new GenericDatumReader<>())) {
            return of(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static AvroHeader of(DataFileStream<?> file) {
        Map<String, String> metadata = new LinkedHashMap<>();
        file.getMetaKeys().stream()
                .filter(key -> !DataFileWriter.isReservedMeta(key))
                .forEach(key -> metadata.put(key, file.getMetaString(key)));
        return new AvroHeader(file.getSchema(), metadata);
    }

    public boolean hasFieldIds() {
        return AvroStruct.hasFieldIds(schema);
    }

    public boolean isManifest() {
        return schema.getName().equals("manifest_entry") || schema.getField("data_file") != null;
    }

    public boolean isManifestList() {
        return schema.getField("manifest_path") != null;
    }
}
