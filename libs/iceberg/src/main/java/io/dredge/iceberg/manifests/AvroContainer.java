package io.dredge.iceberg.manifests;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * The header and the blocks of an Avro file. Parsing the schema is most of the work of reading a small manifest, and a
 * table's manifests share a few, so Avro's reader is given the blocks behind a header without one.
 */
final class AvroContainer {
    private static final Cache<String, Schema> SCHEMAS = Caffeine.newBuilder()
            .maximumWeight(500_000)
            .<String, Schema>weigher((text, schema) -> text.length())
            .build();

    private final byte[] content;
    private final ByteArrayInputStream rest;
    private final BinaryDecoder in;
    private final AvroHeader header;
    private final String codec;
    private final int blocksStart;
    private int blocksEnd;

    AvroContainer(byte[] content) throws IOException {
        this.content = content;
        rest = new ByteArrayInputStream(content);
        in = DecoderFactory.get().directBinaryDecoder(rest, null);
        if (!Arrays.equals(rest.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
            throw new IOException("it is not an Avro file");
        }
        Map<String, String> pairs = new LinkedHashMap<>();
        for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
            for (long i = 0; i < count; i++) {
                pairs.put(readText(), readText());
            }
        }
        skip(DataFileConstants.SYNC_SIZE);
        Schema schema = SCHEMAS.get(
                pairs.getOrDefault(DataFileConstants.SCHEMA, ""),
                text -> new Schema.Parser(NameValidator.NO_VALIDATION)
                        .setValidateDefaults(false)
                        .parse(text));
        codec = pairs.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
        pairs.keySet().removeIf(DataFileWriter::isReservedMeta);
        header = new AvroHeader(schema, pairs);
        blocksStart = position();
        try {
            for (blocksEnd = blocksStart; rest.available() > 0; blocksEnd = position()) {
                in.readLong();
                skip(in.readLong());
                skip(DataFileConstants.SYNC_SIZE);
            }
        } catch (EOFException cutShort) {
            // The blocks before it can still be read.
        }
    }

    AvroHeader header() {
        return header;
    }

    boolean endsWithinABlock() {
        return blocksEnd < content.length;
    }

    /** Reads the whole blocks. The reader must ignore the schema that it is told. */
    <T> DataFileStream<T> records(DatumReader<T> reader) throws IOException {
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        Encoder out = EncoderFactory.get().directBinaryEncoder(start, null);
        out.writeFixed(DataFileConstants.MAGIC);
        out.writeMapStart();
        out.setItemCount(2);
        for (String text : new String[] {DataFileConstants.SCHEMA, "\"null\"", DataFileConstants.CODEC, codec}) {
            out.writeString(text);
        }
        out.writeMapEnd();
        int sync = blocksStart - DataFileConstants.SYNC_SIZE;
        return new DataFileStream<>(
                new SequenceInputStream(
                        new ByteArrayInputStream(start.toByteArray()),
                        new ByteArrayInputStream(content, sync, blocksEnd - sync)),
                reader);
    }

    private String readText() throws IOException {
        long length = in.readLong();
        int start = position();
        skip(length);
        return new String(content, start, (int) length, UTF_8);
    }

    private void skip(long bytes) throws EOFException {
        if (bytes < 0 || rest.skip(bytes) < bytes) {
            throw new EOFException("it is cut short");
        }
    }

    private int position() {
        return content.length - rest.available();
    }
}
