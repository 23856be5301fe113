package io.dredge.delta.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.delta.log.FileAction;
import io.dredge.delta.log.Snapshot;
import io.dredge.delta.schema.Schema;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** Places new data files where Spark would. */
public final class DataPaths {
    private static final String ESCAPED = "\"#%'*/:=?\\{[]^\u007F";
    private static final int LONGEST_FOLDER = 200;

    private DataPaths() {}

    /** The folder below the table for a new file of the same partition: empty, or with a final slash. */
    static String folder(Snapshot table, FileAction like) {
        Schema schema = table.schema();
        List<String> names = schema.partitionColumns().stream()
                .map(column -> {
                    String value = Schema.partitionValue(like, column);
                    return escape(column.physicalName()) + "="
                            + (value == null ? "__HIVE_DEFAULT_PARTITION__" : escape(value));
                })
                .toList();
        // Folders mean nothing to readers, which take partition values from the log.
        if (schema.isMapped()
                || table.metadata().flag("delta.randomizeFilePrefixes")
                || names.stream().anyMatch(name -> name.getBytes(UTF_8).length > LONGEST_FOLDER)) {
            return UUID.randomUUID().toString().substring(0, 2) + "/";
        }
        return names.stream().map(name -> name + "/").collect(Collectors.joining());
    }

    /** A name or a value as it stands in a partition's folder. */
    public static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(c -> {
            if (c < ' ' || ESCAPED.indexOf(c) >= 0) {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
            } else {
                escaped.append((char) c);
            }
        });
        return escaped.toString();
    }
}
