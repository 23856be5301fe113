package io.dredge.delta.history;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.history.Rollback;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.cleanup.DeltaFileWalk;
import io.dredge.delta.commit.DeltaCommitBuilder;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.DeltaSnapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Brings back earlier files in a new commit, as {@code RESTORE} does. The schema and properties stay as they are. */
record DeltaRollback(DeltaContext context, Function<DeltaLog, DeltaCommitBuilder> drafter) implements Rollback {
    private static final String OPERATION = "RESTORE";

    static DeltaRollback toVersion(DeltaContext context, long version) {
        return new DeltaRollback(context, log -> {
            DeltaCommitBuilder.requireRemovable(log.head());
            Map<String, FileAction> wanted = filesOf(restorable(log, version));
            List<FileAction> unwanted = new ArrayList<>();
            log.head().forEachFile(file -> {
                if (wanted.remove(file.key()) == null) {
                    unwanted.add(file.withStats(null));
                }
            });
            return new DeltaCommitBuilder(OPERATION, Map.of("version", Long.toString(version)), true)
                    .replacing(unwanted, present(log, wanted.values()));
        });
    }

    static DeltaRollback undoing(DeltaContext context, long compaction) {
        return new DeltaRollback(context, log -> {
            Map<String, FileAction> before = filesOf(restorable(log, compaction - 1));
            List<FileAction> inputs = new ArrayList<>();
            List<FileAction> outputs = new ArrayList<>();
            log.read(compaction, compaction, (action, version) -> {
                Optional.ofNullable(action.add()).ifPresent(outputs::add);
                Optional.ofNullable(action.remove())
                        .map(removed -> before.get(removed.key()))
                        .ifPresent(inputs::add);
            });
            if (!filesOf(log.head())
                    .keySet()
                    .containsAll(outputs.stream().map(FileAction::key).toList())) {
                throw new DredgeException(
                        ErrorCode.WRONG_STATE,
                        "Version " + compaction
                                + " cannot be undone: later commits have changed the files that it wrote");
            }
            return new DeltaCommitBuilder(OPERATION, Map.of("undoes", Long.toString(compaction)), false)
                    .replacing(outputs, present(log, inputs));
        });
    }

    @Override
    public void check() {
        DeltaCommitBuilder unused = drafter.apply(context.log());
    }

    @Override
    public Started start() {
        return new Started(Long.toString(context.log().head().version()), List.of());
    }

    @Override
    public void commit(String mark, List<String> writtenFiles) {
        context.commit(false, log -> Optional.of(drafter.apply(log)).filter(DeltaCommitBuilder::touchesFiles));
    }

    /** A table runs one rollback at a time, so any that Dredge has committed since the start is this one. */
    @Override
    public boolean hasCommitted(String mark) {
        DeltaLog log = context.log();
        return LongStream.rangeClosed(Long.parseLong(mark) + 1, log.head().version())
                .mapToObj(version -> log.summary(version).info())
                .anyMatch(
                        info -> OPERATION.equals(info.operation()) && DeltaCommitBuilder.ENGINE.equals(info.engine()));
    }

    private static DeltaSnapshot restorable(DeltaLog log, long version) {
        if (version < log.firstRetained()) {
            throw new DredgeException(ErrorCode.VERSION_NOT_FOUND, "Version " + version + " has expired");
        }
        DeltaSnapshot earlier = log.at(version);
        new VersionCompatibility(earlier, log.head()).obstacle().ifPresent(reason -> {
            throw new DredgeException(
                    ErrorCode.WRONG_STATE,
                    "The files of version " + version + " do not fit the table as it is now: " + reason
                            + ". An engine's RESTORE brings back the earlier schema too");
        });
        return earlier;
    }

    private static Map<String, FileAction> filesOf(DeltaSnapshot table) {
        Map<String, FileAction> files = new LinkedHashMap<>();
        table.forEachFile(file -> files.put(file.key(), file));
        return files;
    }

    /** Another program's {@code VACUUM} leaves no trace in the log. */
    private static Collection<FileAction> present(DeltaLog log, Collection<FileAction> files) {
        Set<String> locations = new HashSet<>();
        files.forEach(new DeltaFileWalk(log, file -> locations.add(file.location()))::visit);
        ParallelCalls.forEach(List.copyOf(locations), location -> {
            if (log.reader().storage().stat(location).isEmpty()) {
                throw new DredgeException(
                        ErrorCode.FILE_NOT_FOUND, "That version needs " + location + ", which has been deleted");
            }
        });
        return files;
    }
}
