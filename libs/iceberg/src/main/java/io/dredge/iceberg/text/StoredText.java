package io.dredge.iceberg.text;

import io.dredge.iceberg.storage.OrcFiles;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.iceberg.text.TextCursor.Text;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.column.PortableBounds;
import io.dredge.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The text of one file, as bytes. */
public record StoredText(Storage storage, String location, FileFormat format, long size) {
    /** The ids of the schema's string fields that may hold bytes that are not UTF-8. It reads the whole file. */
    public Set<Integer> invalidFields(Schema schema) {
        Set<Integer> columns = new HashSet<>();
        Consumer<Text> note = text -> {
            if (!columns.contains(text.column())
                    && !PortableBounds.isUtf8(
                            Arrays.copyOf(text.bytes().getBytes(), text.bytes().getByteLength()))) {
                columns.add(text.column());
            }
        };
        try (TextCursor cursor = open()) {
            while (cursor.next(note)) {
                // Each step notes one row.
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Set<Integer> fields = new HashSet<>();
        for (NestedField column : schema.columns()) {
            if (columns.contains(column.fieldId()) || columns.contains(TextCursor.NO_ID)) {
                TypeUtil.indexById(StructType.of(column)).values().stream()
                        .filter(field -> field.type().typeId() == TypeID.STRING)
                        .forEach(field -> fields.add(field.fieldId()));
            }
        }
        return fields;
    }

    TextCursor open() throws IOException {
        return switch (format) {
            case AVRO -> new AvroTexts(storage.open(location, 0));
            case ORC -> new OrcTexts(OrcFiles.open(new StorageFileIO(storage).newInputFile(location, size)));
            default -> new ParquetTexts(new RewriteEngine(storage).open(location, size));
        };
    }
}
