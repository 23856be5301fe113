package io.dredge.delta.retention;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.commit.CommitJournal;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.retention.Retainable;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.commit.DeltaCommitBuilder;
import io.dredge.delta.commit.DeltaConflictChecker;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.files.DeltaDataFileWriter;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaFileBounds;
import io.dredge.delta.schema.ParquetSchemas;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.rewrite.schema.TableReading;
import io.dredge.tables.ValueRange;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.ValueKind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Drops old rows: whole files by their bounds, and by a rewrite where a file also holds newer ones. */
public record DeltaRetention(DeltaContext context) implements Retainable {
    /** @param old the positions of the live rows that go */
    private record Trimmed(FileAction file, RoaringBitmap old) {}

    @Override
    public void check(String column) {
        timeColumn(context.log().head(), column);
        DeltaCommitBuilder.requireRemovable(context.log().head());
    }

    private static TableColumn timeColumn(DeltaSnapshot table, String name) {
        TableColumn column = table.schema().require("column", name);
        if (column.kind() != ValueKind.DATE && column.kind() != ValueKind.TIMESTAMP) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "Option 'column': " + name + " is a " + column.typeName() + ", not a date or a time");
        }
        return column;
    }

    @Override
    public Dropped dropBefore(String name, Instant cutoff, boolean dryRun, CommitJournal<Dropped> journal) {
        check(name);
        DeltaSnapshot table = context.log().head();
        TableColumn column = timeColumn(table, name);
        Instant limit = column.kind() == ValueKind.DATE ? cutoff.truncatedTo(ChronoUnit.DAYS) : cutoff;
        Queue<FileAction> dropped = new ConcurrentLinkedQueue<>();
        List<FileAction> unsure = new ArrayList<>();
        table.forEachFile(file -> {
            ValueRange range = new DeltaFileBounds(table.schema(), file).inAnyZone(column);
            if (range.upper() != null
                    && !range.nulls()
                    && instant(range.upper()).isBefore(limit)) {
                dropped.add(file.counted(table.rowsIn(file)));
            } else if (range.values()
                    && !table.schema().isPartition(column)
                    && (range.lower() == null || instant(range.lower()).isBefore(limit))) {
                unsure.add(file.counted(table.rowsIn(file)));
            }
        });
        Queue<Trimmed> trimmed = new ConcurrentLinkedQueue<>();
        TableReading reading =
                ParquetSchemas.reading(table.schema(), table.schema().dataColumns());
        RewriteEngine engine = new RewriteEngine(table.storage());
        ParallelCalls.forEach(unsure, file -> {
            ParquetFile parquet = engine.open(table.locationOf(file), file.bytes());
            RoaringBitmap old = RoaringBitmap.andNot(
                    reading.rowsBefore(parquet, column.columnPath(), limit), table.deletedIn(file));
            if (old.getLongCardinality() + file.deletedRows() == table.rowsIn(file)) {
                dropped.add(file);
            } else if (!old.isEmpty()) {
                trimmed.add(new Trimmed(file, old));
            }
        });
        Dropped counts = new Dropped(
                dropped.size(),
                dropped.stream().mapToLong(FileAction::bytes).sum(),
                dropped.stream().mapToLong(table::rowsIn).sum(),
                trimmed.size(),
                trimmed.stream()
                        .mapToLong(file -> file.old().getLongCardinality())
                        .sum());
        if (!dryRun && !(dropped.isEmpty() && trimmed.isEmpty())) {
            drop(
                    table,
                    List.copyOf(dropped),
                    List.copyOf(trimmed),
                    version -> journal.committing(Long.toString(version), counts));
        }
        return counts;
    }

    /** @param deleting is told the version that the commit which takes the rows out asks for */
    private void drop(DeltaSnapshot table, List<FileAction> dropped, List<Trimmed> trimmed, LongConsumer deleting) {
        DeltaDataFileWriter data = new DeltaDataFileWriter(table, "trimmed-");
        List<FileAction> split = trimmed.stream().map(Trimmed::file).toList();
        List<FileAction> newer = trimmed.stream()
                .flatMap(file -> without(data, file.file(), file.old()))
                .toList();
        if (!table.metadata().changeFeed() || trimmed.isEmpty()) {
            commit(table.version(), "DELETE", concat(dropped, split), newer, deleting);
            return;
        }
        // The feed would show each row of a rewritten file as deleted and inserted, so the old rows move out first.
        List<FileAction> older = trimmed.stream()
                .flatMap(file ->
                        without(data, file.file(), RoaringBitmap.flip(file.old(), 0, table.rowsIn(file.file()))))
                .toList();
        commit(table.version(), "OPTIMIZE", split, concat(newer, older), version -> {});
        Set<String> going = concat(dropped, older).stream().map(FileAction::key).collect(Collectors.toSet());
        List<FileAction> live = new ArrayList<>();
        DeltaSnapshot after = context.log().head();
        after.forEachFile(file -> {
            if (going.contains(file.key())) {
                live.add(file);
            }
        });
        if (live.size() < going.size()) {
            throw changed();
        }
        commit(after.version(), "DELETE", live, List.of(), deleting);
    }

    private void commit(
            long planned, String operation, List<FileAction> removed, List<FileAction> added, LongConsumer asking) {
        context.commit(true, log -> {
            if (!new DeltaConflictChecker(log, planned).leftAlone(removed)) {
                throw changed();
            }
            asking.accept(log.head().version() + 1);
            return Optional.of(
                    new DeltaCommitBuilder(operation, context.jobParameters("retention"), operation.equals("DELETE"))
                            .replacing(removed, added));
        });
        context.checkpointIfDue();
    }

    private static Stream<FileAction> without(DeltaDataFileWriter data, FileAction file, RoaringBitmap positions) {
        return data.redact(file, positions, List.of(), (column, bound) -> false).stream();
    }

    private static Instant instant(Object bound) {
        return bound instanceof LocalDate day ? day.atStartOfDay().toInstant(ZoneOffset.UTC) : (Instant) bound;
    }

    private static List<FileAction> concat(List<FileAction> first, List<FileAction> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static DredgeException changed() {
        return new DredgeException(
                ErrorCode.COMMIT_REFUSED, "Writers changed files that hold old rows while those were being dropped");
    }
}
