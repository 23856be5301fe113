package io.dredge.rewrite.merge;

import io.dredge.rewrite.calendar.FileCalendar;
import io.dredge.rewrite.format.Footer;
import io.dredge.rewrite.format.Footer.Chunk;
import io.dredge.rewrite.format.Footer.Group;
import io.dredge.rewrite.model.MergeRequest;
import io.dredge.rewrite.model.RedactionRequest;
import io.dredge.rewrite.model.WriteOptions;
import io.dredge.rewrite.schema.BlankingPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** States a redaction as a merge of one file into its own layout. */
public final class Redactions {
    private Redactions() {}

    public static MergeRequest asMerge(RedactionRequest request, Footer footer) {
        MessageType own = BlankingPlan.allowingNulls(
                Objects.requireNonNullElse(request.numbered(), footer.schema().type()), request.blanks());
        List<Type> fields = new ArrayList<>(own.getFields());
        request.addedColumns().stream()
                .filter(added -> own.getFields().stream().noneMatch(field -> isSame(field, added)))
                .forEach(fields::add);
        WriteOptions.Builder options = WriteOptions.builder()
                .fileSize(Long.MAX_VALUE)
                .metadata(FileCalendar.withKeysOf(
                        footer.metadata(), Objects.requireNonNullElse(request.metadata(), footer.metadata())));
        Map<ColumnPath, WriteOptions.Bloom> blooms = new HashMap<>();
        for (Group group : footer.groups()) {
            for (int leaf = 0; leaf < group.chunks().size(); leaf++) {
                Chunk chunk = group.chunks().get(leaf);
                options.codec(chunk.codec());
                if (chunk.hasBloom()) {
                    blooms.put(
                            ColumnPath.get(footer.schema().leaves().get(leaf).getPath()), WriteOptions.Bloom.DEFAULT);
                }
            }
        }
        return MergeRequest.of(
                        List.of(request.input()),
                        new MessageType(own.getName(), fields),
                        options.blooms(blooms).build(),
                        number -> request.output())
                .matchingByName();
    }

    private static boolean isSame(Type field, Type added) {
        return field.getName().equals(added.getName())
                || (field.getId() != null && field.getId().equals(added.getId()));
    }
}
