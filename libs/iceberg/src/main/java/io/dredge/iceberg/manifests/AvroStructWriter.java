package io.dredge.iceberg.manifests;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.Deflater;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;

/** Encodes records, one at a time, as the content of a manifest or manifest list. */
final class AvroStructWriter {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final DataFileWriter<AvroStruct> file;

    AvroStructWriter(AvroHeader header) {
        file = new DataFileWriter<>(new GenericDatumWriter<AvroStruct>(header.schema(), AvroStructReader.MODEL) {
            @Override
            protected void writeFixed(Schema type, Object value, Encoder out) throws IOException {
                if (value instanceof AvroStructReader.LengthPrefixed) {
                    out.writeLong(type.getFixedSize());
                }
                super.writeFixed(type, value, out);
            }
        });
        header.metadata().forEach(file::setMeta);
        try {
            file.setCodec(CodecFactory.deflateCodec(Deflater.DEFAULT_COMPRESSION))
                    .create(header.schema(), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void add(AvroStruct record) {
        try {
            file.append(record);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] finish() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
