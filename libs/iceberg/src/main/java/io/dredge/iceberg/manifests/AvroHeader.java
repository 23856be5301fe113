package io.dredge.iceberg.manifests;

import io.dredge.storage.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Encoder;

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

    static AvroHeader of(DataFileStream<?> file) {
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

    /** The content of a file that has this header. */
    byte[] fileOf(List<AvroStruct> records) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DatumWriter<AvroStruct> encoder = new GenericDatumWriter<>(schema, AvroStructReader.MODEL) {
            @Override
            protected void writeFixed(Schema type, Object value, Encoder out) throws IOException {
                if (value instanceof AvroStructReader.LengthPrefixed) {
                    out.writeLong(type.getFixedSize());
                }
                super.writeFixed(type, value, out);
            }
        };
        try (DataFileWriter<AvroStruct> file = new DataFileWriter<>(encoder)) {
            metadata.forEach(file::setMeta);
            file.setCodec(CodecFactory.deflateCodec(Deflater.DEFAULT_COMPRESSION))
                    .create(schema, bytes);
            for (AvroStruct record : records) {
                file.append(record);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
