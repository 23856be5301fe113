package io.dredge.delta.files;

import static java.util.Objects.requireNonNullElse;

import io.dredge.delta.actions.FileAction;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaSchema;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Places new data files under paths that need no escaping. Engines decode a path from the log and encode it again when
 * they remove the file, each in its own way, and a {@code remove} that is spelled unlike its {@code add} removes
 * nothing.
 */
public final class DeltaDataPaths {
    private static final Pattern ESCAPED = Pattern.compile("[\\p{Cntrl}\"#%'*/:=?\\\\{\\[\\]^]");
    private static final Pattern PLAIN_FOLDER = Pattern.compile("[\\w.-]{1,100}=[\\w.-]{1,100}");

    private DeltaDataPaths() {}

    /** The folder below the table for a new file of the same partition: empty, or with a final slash. */
    static String folder(DeltaSnapshot table, FileAction like) {
        DeltaSchema schema = table.schema();
        List<String> names = schema.partitionColumns().stream()
                .map(column -> column.physicalName() + "="
                        + requireNonNullElse(DeltaSchema.partitionValue(like, column), "__HIVE_DEFAULT_PARTITION__"))
                .toList();
        // Folders mean nothing to readers, which take partition values from the log.
        if (schema.isMapped()
                || table.metadata().flag("delta.randomizeFilePrefixes")
                || !names.stream().allMatch(PLAIN_FOLDER.asMatchPredicate())) {
            return UUID.randomUUID().toString().substring(0, 2) + "/";
        }
        return names.stream().map(name -> name + "/").collect(Collectors.joining());
    }

    /** A name or a value as Spark spells it in a partition's folder. */
    public static String escape(String text) {
        return ESCAPED.matcher(text)
                .replaceAll(match -> "%%%02X".formatted((int) match.group().charAt(0)));
    }
}
