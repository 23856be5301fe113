package io.dredge.delta.compaction;

import io.dredge.core.compaction.Compactable;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.Rewritten;
import io.dredge.core.compaction.Workspace;
import io.dredge.core.erasure.Replacement;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.health.Survey;
import io.dredge.delta.commit.Change;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.commit.Since;
import io.dredge.delta.compaction.DeltaSurvey.Group;
import io.dredge.delta.compaction.DeltaSurvey.Plan;
import io.dredge.delta.files.DataFiles;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.FileAction;
import io.dredge.delta.log.Json;
import io.dredge.delta.log.Snapshot;
import io.dredge.rewrite.model.Input;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** What {@code OPTIMIZE} does. Its commits change no data, so streams pass over them. */
public record DeltaCompaction(DeltaContext context) implements Compactable {
    @Override
    public void check(CompactionOptions options) {
        if (options.branch() != null && !options.branch().equals("main")) {
            throw new DredgeException(ErrorCode.INVALID_OPTION, "Option 'branch': a Delta table has no branches");
        }
        Snapshot head = context.log().head();
        Ordering.of(head, options);
        head.schema().filter(options.where());
    }

    @Override
    public Survey survey(CompactionOptions options) {
        check(options);
        return new DeltaSurvey(context.log().head(), options);
    }

    @Override
    public Rewritten rewrite(String planned, String group, Workspace workspace) {
        Plan plan = Json.read(planned, Plan.class);
        List<FileAction> files = Json.read(group, Group.class).files();
        DeltaLog log = context.log().head().version() < plan.version() ? context.refreshToWrite() : context.log();
        if (!log.canRebuild(plan.version())) {
            throw new DredgeException(
                    ErrorCode.COMMIT_REFUSED, "Version " + plan.version() + ", which was planned on, has left the log");
        }
        DataFiles data = new DataFiles(log.at(plan.version()), "compacted-");
        List<Input> inputs = data.inputs(files);
        DataFiles.Written written = data.merge(
                files.get(0),
                inputs,
                new DataFiles.Output(
                        plan.fileSize(),
                        Map.of(Partitions.ARRANGED, plan.signature()),
                        workspace.creating(),
                        (column, bound) -> false),
                merge -> plan.ordering().applyTo(merge).spillingTo(workspace.spill()));
        return new Rewritten(
                Json.write(new Group(written.files())),
                written.files().size(),
                written.files().stream().mapToLong(FileAction::bytes).sum(),
                written.rows(),
                files.stream().mapToLong(FileAction::deletedRows).sum(),
                files.stream().mapToLong(FileAction::bytes).sum(),
                0);
    }

    @Override
    public Committed commit(String planned, List<Replacement> batch, Workspace workspace) {
        Plan plan = Json.read(planned, Plan.class);
        List<Group> inputs = batch.stream()
                .map(group -> Json.read(group.group(), Group.class))
                .toList();
        List<Group> outputs = batch.stream()
                .map(group -> Json.read(group.rewritten().description(), Group.class))
                .toList();
        List<Integer> refused = new ArrayList<>();
        context.commit(true, log -> {
            Since since = new Since(log, plan.version());
            Change change = new Change("OPTIMIZE", Map.of("auto", "false"), false);
            refused.clear();
            for (int index = 0; index < batch.size(); index++) {
                if (since.leftAlone(inputs.get(index).files())) {
                    change.replacing(
                            inputs.get(index).files(), outputs.get(index).files());
                } else if (!since.hasLanded(outputs.get(index).files())) {
                    refused.add(index);
                }
            }
            return Optional.of(change).filter(Change::touchesFiles);
        });
        context.checkpointIfDue();
        long vectors = IntStream.range(0, batch.size())
                .filter(index -> !refused.contains(index))
                .mapToLong(index -> inputs.get(index).files().stream()
                        .filter(file -> file.deletionVector() != null)
                        .count())
                .sum();
        return new Committed(0, vectors, List.copyOf(refused), List.of());
    }
}
