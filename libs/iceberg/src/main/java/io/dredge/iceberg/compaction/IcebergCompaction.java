package io.dredge.iceberg.compaction;

import io.dredge.core.compaction.*;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.IcebergContext;
import java.util.List;

public record IcebergCompaction(IcebergContext context) implements Compactable {
    @Override
    public void check(CompactionOptions options) {}

    @Override
    public Survey survey(CompactionOptions options) {
        throw new DredgeException(ErrorCode.UNSUPPORTED, "Iceberg tables cannot be compacted yet");
    }

    @Override
    public Rewritten rewrite(String plan, String group, Workspace workspace) {
        throw new DredgeException(ErrorCode.UNSUPPORTED, "Iceberg tables cannot be compacted yet");
    }

    @Override
    public Committed commit(String plan, List<Replacement> batch) {
        throw new DredgeException(ErrorCode.UNSUPPORTED, "Iceberg tables cannot be compacted yet");
    }
}
