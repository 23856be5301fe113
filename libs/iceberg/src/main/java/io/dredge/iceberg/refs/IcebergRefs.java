package io.dredge.iceberg.refs;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.refs.Branchable;
import io.dredge.core.refs.Ref;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

public record IcebergRefs(IcebergContext context) implements Branchable {
    @Override
    public List<Ref> refs() {
        return new TreeMap<>(context.metadata().refs())
                .entrySet().stream()
                        .map(named -> new Ref(
                                named.getKey(),
                                named.getValue().isTag() ? Ref.Type.TAG : Ref.Type.BRANCH,
                                Long.toString(named.getValue().snapshotId()),
                                duration(named.getValue().maxRefAgeMs()),
                                duration(named.getValue().maxSnapshotAgeMs()),
                                named.getValue().minSnapshotsToKeep()))
                        .toList();
    }

    @Override
    public void put(Ref ref) {
        long id = Long.parseLong(ref.version());
        change(builder -> {
            SnapshotRef old = context.metadata().ref(ref.name());
            boolean tag = ref.type() == Ref.Type.TAG;
            if (old != null && (old.snapshotId() != id || old.isTag() != tag)) {
                throw new DredgeException(
                        ErrorCode.RESOURCE_IN_USE,
                        "'" + ref.name() + "' is already a " + (old.isTag() ? "tag" : "branch") + " at version "
                                + old.snapshotId());
            }
            return builder.setRef(
                    ref.name(),
                    (tag ? SnapshotRef.tagBuilder(id) : SnapshotRef.branchBuilder(id))
                            .maxRefAgeMs(millis(ref.keepFor()))
                            .maxSnapshotAgeMs(millis(ref.olderThan()))
                            .minSnapshotsToKeep(ref.retainLast())
                            .build());
        });
    }

    @Override
    public void remove(String name) {
        if (name.equals(SnapshotRef.MAIN_BRANCH)) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "The main branch cannot be removed");
        }
        change(builder -> {
            require(name);
            return builder.removeRef(name);
        });
    }

    @Override
    public void fastForward(String branch, String version) {
        long id = Long.parseLong(version);
        change(builder -> {
            if (context.metadata().ref(branch) == null && branch.equals(SnapshotRef.MAIN_BRANCH)) {
                return builder.setBranchSnapshot(id, branch);
            }
            SnapshotRef head = require(branch);
            if (head.isTag() || !SnapshotUtil.isAncestorOf(id, head.snapshotId(), context.metadata()::snapshot)) {
                throw new DredgeException(
                        ErrorCode.WRONG_STATE,
                        head.isTag()
                                ? "'" + branch + "' is a tag, which does not move"
                                : "'" + branch + "' has commits that version " + version + " lacks");
            }
            return builder.setBranchSnapshot(id, branch);
        });
    }

    private SnapshotRef require(String name) {
        SnapshotRef ref = context.metadata().ref(name);
        if (ref == null) {
            throw new DredgeException(ErrorCode.NOT_FOUND, "There is no tag or branch '" + name + "'");
        }
        return ref;
    }

    private void change(UnaryOperator<TableMetadata.Builder> change) {
        IcebergCommits.requested(() -> context.backend().inNextTurn(() -> {
            TableMetadata base = context.metadata();
            context.backend()
                    .commit(base, change.apply(TableMetadata.buildFrom(base)).build());
        }));
    }

    private static @Nullable Duration duration(@Nullable Long millis) {
        return millis == null ? null : Duration.ofMillis(millis);
    }

    private static @Nullable Long millis(@Nullable Duration duration) {
        return duration == null ? null : duration.toMillis();
    }
}
