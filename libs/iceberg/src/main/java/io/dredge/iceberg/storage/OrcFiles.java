package io.dredge.iceberg.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.hadoop.HadoopStreams;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.orc.ORCSchemaUtil;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;

/** Opens an ORC file under its own schema, where Iceberg's readers take the table's. */
public final class OrcFiles {
    public static final String FIELD_ID = "iceberg.id";

    private OrcFiles() {}

    /** Given the file's length, ORC asks its file system for nothing but streams. */
    public static Reader open(InputFile file) throws IOException {
        FilterFileSystem oneFile = new FilterFileSystem() {
            @Override
            public FSDataInputStream open(Path path) {
                return new FSDataInputStream(HadoopStreams.wrap(file.newStream()));
            }
        };
        return OrcFile.createReader(
                new Path(file.location()),
                OrcFile.readerOptions(new Configuration(false))
                        .useUTCTimestamp(true)
                        .filesystem(oneFile)
                        .maxLength(file.getLength()));
    }

    /** @param mapping gives ids to a file that has none */
    public static Schema schemaOf(InputFile file, NameMapping mapping) {
        try (Reader reader = open(file)) {
            TypeDescription own = reader.getSchema().clone();
            if (!hasIds(own)) {
                assignIds(own, List.of(), mapping);
            }
            return ORCSchemaUtil.convert(own);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean hasIds(TypeDescription type) {
        return type.getAttributeValue(FIELD_ID) != null
                || children(type).stream().anyMatch(OrcFiles::hasIds);
    }

    private static void assignIds(TypeDescription type, List<String> path, NameMapping mapping) {
        for (int at = 0; at < children(type).size(); at++) {
            List<String> childPath = new ArrayList<>(path);
            childPath.add(
                    switch (type.getCategory()) {
                        case STRUCT -> type.getFieldNames().get(at);
                        case MAP -> at == 0 ? "key" : "value";
                        default -> "element";
                    });
            MappedField field = mapping.find(childPath);
            if (field != null && field.id() != null) {
                children(type).get(at).setAttribute(FIELD_ID, field.id().toString());
            }
            assignIds(children(type).get(at), childPath, mapping);
        }
    }

    private static List<TypeDescription> children(TypeDescription type) {
        return Objects.requireNonNullElse(type.getChildren(), List.of());
    }
}
