package io.dredge.hudi.commit;

import io.dredge.hudi.files.SliceRewriter.Target;
import io.dredge.hudi.state.HudiFileSlice;
import java.util.List;
import org.apache.hudi.common.model.WriteOperationType;

/** Merges slices in a write of its own, whose base files readers prefer to those of an earlier, pending compaction. */
public final class ImmediateMerge {
    private ImmediateMerge() {}

    /** Returns false if {@link InstantCommitter} has refused it. */
    public static boolean commit(TableLock.Hold hold, List<HudiFileSlice> slices) {
        InstantCommitter commits = new InstantCommitter(hold);
        String instant = commits.startWrite();
        List<RewrittenFile> files = BaseFileRewrite.writeAll(
                hold.table(),
                instant,
                BaseFileRewrite.edits(
                        slices.stream()
                                .map(slice -> Target.following(slice, instant))
                                .toList(),
                        (table, target, rewriter) -> RewrittenFile.without(
                                table, rewriter.write(target, rewriter.read(target.slice()), null), List.of())));
        boolean committed = commits.completeWrite(instant, instant, WriteOperationType.UPSERT, files);
        if (!committed) {
            InstantRollback.rollBack(hold, instant);
        }
        return committed;
    }
}
