package io.dredge.hudi.erasure;

import io.dredge.core.erasure.Search;
import io.dredge.core.erasure.Tally;
import io.dredge.hudi.commit.Revision;
import io.dredge.hudi.files.BaseFile;
import io.dredge.hudi.files.Rewriter;
import io.dredge.hudi.files.Rows;
import io.dredge.hudi.state.Slice;
import io.dredge.rewrite.model.Redaction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.roaringbitmap.RoaringBitmap;

/** Writes a file group's base file again without the people. */
record Removal(Search search) implements Revision.Edit {
    static Revision of(Search search, Set<String> groups) {
        return Revision.deleting(groups, new Removal(search));
    }

    @Override
    public BaseFile apply(Revision.Draft draft, Slice slice, Rewriter rewriter) {
        Rewriter.Target target = Rewriter.Target.following(slice, draft.instant());
        List<Rows> merged = rewriter.read(slice);
        if (Rewriter.count(merged) == 0) {
            return rewriter.write(target, merged, null);
        }
        Rows rows = rewriter.inOneFile(merged);
        RoaringBitmap found = new FileSearch(draft.table(), new Wanted(draft.table(), search), new Tally())
                .ofBase(rows.file())
                .matches()
                .rows();
        Set<String> blanked = search.declaration().columnsToBlank();
        if (blanked.isEmpty()) {
            draft.keys().leave(slice.partition(), rows.only(found));
            return rewriter.redact(target, rows.without(found), List.of());
        }
        Map<String, ColumnPath> leaves = Columns.leaves(rows.file().schema());
        Set<ColumnPath> fields = blanked.stream()
                .flatMap(column -> Stream.ofNullable(leaves.get(column)))
                .collect(Collectors.toSet());
        return rewriter.redact(target, rows, List.of(new Redaction.Blank(fields, found)));
    }
}
