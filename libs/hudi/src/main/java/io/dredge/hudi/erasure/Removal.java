package io.dredge.hudi.erasure;

import static java.util.Objects.requireNonNull;

import io.dredge.core.cleanup.Parallel;
import io.dredge.core.erasure.Search;
import io.dredge.core.erasure.Tally;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.hudi.commit.Commits;
import io.dredge.hudi.commit.Pending;
import io.dredge.hudi.commit.Pulse;
import io.dredge.hudi.commit.Rollbacks;
import io.dredge.hudi.commit.Staging;
import io.dredge.hudi.commit.TableLock;
import io.dredge.hudi.files.BaseFile;
import io.dredge.hudi.files.Rewriter;
import io.dredge.hudi.files.Rows;
import io.dredge.hudi.files.Scratch;
import io.dredge.hudi.state.Slice;
import io.dredge.hudi.state.TableState;
import io.dredge.rewrite.model.Redaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/**
 * Gives file groups a new base file without the people. No delete is sent for a merge to judge, so a row goes whatever
 * its ordering value.
 */
final class Removal {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Search search;
    private final Set<String> groups;
    private final Map<String, Set<String>> removedKeys = new ConcurrentHashMap<>();

    private record Started(TableState table, String instant) {}

    private Removal(Search search, Set<String> groups) {
        this.search = search;
        this.groups = groups;
    }

    /** Works beside the writers first. If one changes the same files meanwhile, they wait for the second try. */
    static void run(TableLock lock, Search search, Set<String> groups) {
        new Removal(search, groups).run(lock);
    }

    /** Says whether it was done. It is not if a running write changes the same files. */
    static boolean runHolding(TableLock.Hold hold, Search search, Set<String> groups) {
        return new Removal(search, groups).runHolding(hold);
    }

    private void run(TableLock lock) {
        Started started = lock.holding(this::start);
        try (Pulse alive = new Staging(started.table(), started.instant()).keepAlive()) {
            List<BaseFile> files = rewrite(started);
            if (lock.whenReady(
                    PATIENCE, table -> new Pending(table).targetsAreKnown(), hold -> complete(hold, started, files))) {
                return;
            }
        }
        if (!lock.whenReady(PATIENCE, this::isUncontested, hold -> runHolding(hold))) {
            throw new DredgeException(
                    ErrorCode.COMMIT_REFUSED,
                    "Writers leave no moment in which to rewrite the files that hold the person");
        }
    }

    private boolean runHolding(TableLock.Hold hold) {
        if (!isUncontested(hold.table())) {
            return false;
        }
        Started started = start(hold);
        try (Pulse alive = new Staging(started.table(), started.instant()).keepAlive()) {
            return complete(hold, started, rewrite(started));
        }
    }

    private Started start(TableLock.Hold hold) {
        Rollbacks.recover(hold);
        if (!Collections.disjoint(hold.table().plans().claimed(), groups)) {
            throw new DredgeException(
                    ErrorCode.UNAVAILABLE, "A writer is compacting or clustering files that hold the person");
        }
        String instant = new Commits(hold).startWrite();
        return new Started(hold.table(), instant);
    }

    private boolean isUncontested(TableState table) {
        return groups.stream().noneMatch(new Pending(table).contested());
    }

    private boolean complete(TableLock.Hold hold, Started started, List<BaseFile> files) {
        TableState table = hold.table();
        boolean untouched = isUncontested(table)
                && Collections.disjoint(table.plans().claimed(), groups)
                && files.stream()
                        .allMatch(file -> requireNonNull(file.previous())
                                .sameAs(table.current(file.asSlice().groupId()).orElse(null)));
        if (untouched) {
            new Commits(hold).completeDelete(started.instant(), files, removedKeys);
        } else {
            Rollbacks.rollBack(hold, started.instant());
        }
        return untouched;
    }

    private List<BaseFile> rewrite(Started started) {
        removedKeys.clear();
        TableState table = started.table();
        List<Slice> slices =
                groups.stream().flatMap(group -> table.current(group).stream()).toList();
        List<BaseFile> files = Collections.synchronizedList(new ArrayList<>());
        Semaphore cores = new Semaphore(Runtime.getRuntime().availableProcessors());
        Parallel.forEach(slices, slice -> {
            cores.acquireUninterruptibly();
            try (Scratch scratch = Scratch.open(table)) {
                files.add(Rewriter.run(table, scratch.workspace(), rewriter -> redact(started, slice, rewriter)));
            } finally {
                cores.release();
            }
        });
        return files;
    }

    private BaseFile redact(Started started, Slice slice, Rewriter rewriter) {
        Rewriter.Target target = Rewriter.Target.following(slice, started.instant());
        List<Rows> merged = rewriter.read(slice);
        if (Rewriter.count(merged) == 0) {
            return rewriter.write(target, merged, null);
        }
        Rows rows = merged.size() == 1
                ? merged.get(0)
                : rewriter.spill(merged, null, Long.MAX_VALUE).get(0);
        FileSearch found =
                new FileSearch(started.table(), new Wanted(started.table(), search), new Tally()).ofBase(rows.file());
        Set<String> blanked = search.declaration().columnsToBlank();
        if (blanked.isEmpty()) {
            removedKeys
                    .computeIfAbsent(slice.partition(), first -> ConcurrentHashMap.newKeySet())
                    .addAll(found.keys().values());
            return rewriter.redact(target, rows.without(found.matches().rows()), List.of());
        }
        Map<String, ColumnPath> leaves = Columns.leaves(rows.file().schema());
        Set<ColumnPath> fields = blanked.stream()
                .flatMap(column -> Stream.ofNullable(leaves.get(column)))
                .collect(Collectors.toSet());
        return rewriter.redact(
                target,
                rows,
                List.of(new Redaction.Blank(fields, found.matches().rows())));
    }
}
