package io.dredge.hudi.retention;

import io.dredge.core.commit.CommitJournal;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.retention.Retainable;
import io.dredge.hudi.commit.BaseFileRewrite;
import io.dredge.hudi.commit.RecordIndexChanges;
import io.dredge.hudi.commit.RewrittenFile;
import io.dredge.hudi.commit.TableLock;
import io.dredge.hudi.compaction.HudiCompaction;
import io.dredge.hudi.files.AvroSchemas;
import io.dredge.hudi.files.RowSelection;
import io.dredge.hudi.files.SliceRewriter;
import io.dredge.hudi.state.HudiFileSlice;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.rewrite.schema.TableReading;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.roaringbitmap.RoaringBitmap;

/** Drops old rows. A file group that holds no others gets an empty base file, which the next compaction joins away. */
public record HudiRetention(HudiTableState table, TableLock lock) implements Retainable {
    private record Count(HudiFileSlice slice, long rows, long old) {
        boolean goesWhole() {
            return old == rows;
        }
    }

    @Override
    public void check(String column) {
        timeColumn(column);
    }

    @Override
    public Dropped dropBefore(String name, Instant cutoff, boolean dryRun, CommitJournal<Dropped> journal) {
        if (dryRun || table.plans().claimed().isEmpty()) {
            return drop(name, cutoff, dryRun, journal);
        }
        // Files that a plan has claimed cannot be changed until it has run.
        new HudiCompaction(table, lock).runScheduled();
        return new HudiRetention(table.reload(), lock).drop(name, cutoff, false, journal);
    }

    private Dropped drop(String name, Instant cutoff, boolean dryRun, CommitJournal<Dropped> journal) {
        List<Schema.Field> path = timeColumn(name);
        ColumnPath column = AvroSchemas.leaf(path);
        Instant limit = typeOf(path).equals("date") ? cutoff.truncatedTo(ChronoUnit.DAYS) : cutoff;
        TableReading reading = AvroSchemas.reading(table.requireSchema());
        Function<RowSelection, RoaringBitmap> before = rows -> reading.rowsBefore(rows.file(), column, limit);
        Queue<Count> counts = new ConcurrentLinkedQueue<>();
        SliceRewriter.forEach(table, table.currentSlices(), (slice, rewriter) -> {
            List<RowSelection> rows = rewriter.read(slice);
            long old = rows.stream()
                    .mapToLong(some -> some.only(before.apply(some)).count())
                    .sum();
            if (old > 0) {
                counts.add(new Count(slice, SliceRewriter.count(rows), old));
            }
        });
        if (!dryRun) {
            for (Set<String> groups : commitsFor(counts)) {
                Dropped share = total(counts.stream()
                        .filter(count -> groups.contains(count.slice().groupId()))
                        .toList());
                new BaseFileRewrite(lock).run(groups, (now, target, rewriter) -> {
                    journal.committing(target.instant(), share);
                    return trim(now, target, rewriter, before);
                });
            }
        }
        return total(counts);
    }

    private static Dropped total(Collection<Count> counts) {
        List<Count> whole = counts.stream().filter(Count::goesWhole).toList();
        long rowsInWhole = whole.stream().mapToLong(Count::old).sum();
        return new Dropped(
                whole.size(),
                whole.stream().mapToLong(count -> count.slice().bytes()).sum(),
                rowsInWhole,
                counts.size() - whole.size(),
                counts.stream().mapToLong(Count::old).sum() - rowsInWhole);
    }

    /** One commit takes all, unless the record index limits it. */
    private List<Set<String>> commitsFor(Collection<Count> counts) {
        List<Set<String>> commits = new ArrayList<>();
        long room = 0;
        for (Count count : counts) {
            if (count.old() > room) {
                commits.add(new HashSet<>());
                room = RecordIndexChanges.mostRows(table);
            }
            commits.get(commits.size() - 1).add(count.slice().groupId());
            room -= count.old();
        }
        return commits;
    }

    private static RewrittenFile trim(
            HudiTableState table,
            SliceRewriter.Target target,
            SliceRewriter rewriter,
            Function<RowSelection, RoaringBitmap> before) {
        List<RowSelection> kept = new ArrayList<>();
        List<RowSelection> dropped = new ArrayList<>();
        for (RowSelection rows : rewriter.read(target.slice())) {
            RoaringBitmap old = before.apply(rows);
            dropped.add(rows.only(old));
            kept.add(rows.without(old));
        }
        return RewrittenFile.without(
                table, rewriter.write(target, kept, null).deleting(SliceRewriter.count(dropped)), dropped);
    }

    private List<Schema.Field> timeColumn(String name) {
        List<Schema.Field> path = AvroSchemas.path(table.requireSchema(), name);
        if (!typeOf(path).matches("date|timestamp(tz)?")) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION,
                    "Option 'column': " + name + " is a " + typeOf(path) + ", not a date or a time");
        }
        return path;
    }

    private static String typeOf(List<Schema.Field> path) {
        return AvroSchemas.typeName(path.get(path.size() - 1).schema());
    }
}
