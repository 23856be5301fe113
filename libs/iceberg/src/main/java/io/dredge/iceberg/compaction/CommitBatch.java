package io.dredge.iceberg.compaction;

import io.dredge.core.compaction.Compactable.Committed;
import io.dredge.core.compaction.Compactable.Redone;
import io.dredge.core.compaction.RewriteContext;
import io.dredge.core.compaction.RewrittenGroup;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.tables.StepJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The groups of one commit. A copy-on-write writer that never pauses takes a file from a group during every rewrite,
 * so planning again would never end. A group that is quick to write is written again without such files.
 */
final class CommitBatch {
    /** A writer may be waiting for this work, and the table is held for about three times as long. */
    private static final long MOST_MILLIS = 4_000;

    private final IcebergContext context;
    private final RewritePlan plan;
    private final List<Group> groups;
    private final RewriteContext workspace;
    private final Map<Integer, Redone> redone = new HashMap<>();
    /** The files that the commit needed, or that were written in vain. */
    private final List<String> leftovers = new ArrayList<>();

    /** A group's files, and those that are to replace them. */
    record Group(GroupInputs inputs, GroupOutputs outputs) {}

    CommitBatch(IcebergContext context, RewritePlan plan, List<Group> groups, RewriteContext workspace) {
        this.context = context;
        this.plan = plan;
        this.groups = new ArrayList<>(groups);
        this.workspace = workspace;
        groups.forEach(group -> noteRowMap(group.outputs()));
    }

    List<Group> groups() {
        return groups;
    }

    Committed counts(long carriedRows, long droppedDeletes, List<Integer> refused) {
        return new Committed(carriedRows, droppedDeletes, refused, leftovers, redone);
    }

    /** @param live the batch's files that the table still has */
    void leaveOutRemoved(Set<String> live) {
        long millisLeft = MOST_MILLIS;
        for (int index = 0; index < groups.size(); index++) {
            Group group = groups.get(index);
            GroupInputs rest = group.inputs().keeping(file -> live.contains(file.location()));
            int files = rest.files().size();
            if (files > 1
                    && files < group.inputs().files().size()
                    && group.outputs().millis() <= millisLeft) {
                RewrittenGroup rewritten = new IcebergGroupRewriter(context, plan, rest, workspace).run();
                rewritten.requireRows(
                        rest.files().stream().mapToLong(DataEntry::rows).sum());
                GroupOutputs outputs = StepJson.read(rewritten.description(), GroupOutputs.class);
                // The first rewrite may have taken several times as long, beside other groups.
                millisLeft -= outputs.millis();
                group.outputs().files().forEach(file -> leftovers.add(file.location()));
                noteRowMap(outputs);
                groups.set(index, new Group(rest, outputs));
                redone.put(index, new Redone(files, rewritten));
            }
        }
    }

    private void noteRowMap(GroupOutputs outputs) {
        String map = outputs.places().mapFile();
        if (map != null) {
            leftovers.add(map);
        }
    }
}
