package io.dredge.worker.erasure;

import io.dredge.core.error.ErrorCode;
import io.dredge.store.erasure.DeclarationStore;
import io.dredge.store.erasure.DeclarationStore.Declared;
import io.dredge.store.erasure.LegalHolds;
import io.dredge.store.erasure.TableProgress;
import io.dredge.store.erasure.TableProgress.Step;
import io.dredge.store.erasure.WithdrawnFindings;
import io.dredge.store.job.JobOrigin;
import io.dredge.store.job.JobQueue;
import io.dredge.store.job.JobStatus;
import io.dredge.store.job.JobView;
import io.dredge.store.job.JobViews;
import io.dredge.store.table.TableDirectory;
import io.dredge.worker.erasure.TableProgressStore.Row;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Keeps a batch's tables in step with the declarations, takes in the jobs that have ended, and starts the next. */
@Component
record ErasureTableSteps(
        TableProgressStore tables,
        DeclarationStore declarations,
        TableDirectory directory,
        LegalHolds holds,
        JobViews views,
        JobQueue queue,
        PurgedTables purged,
        Clock clock) {
    private static final Duration SOONEST_RETRY = Duration.ofSeconds(2);
    private static final Duration LATEST_RETRY = Duration.ofMinutes(15);
    /** Trying again at once cannot help with these. */
    private static final Set<String> LASTING =
            Set.of(ErrorCode.TABLE_NOT_MAINTAINABLE.code(), ErrorCode.UNSUPPORTED.code());

    /** The batch's tables. A row that still has a job shows what it did when the job began, or more. */
    List<Row> collect(ErasureBatch batch, Set<String> types) {
        Map<UUID, Declared> declared = new LinkedHashMap<>();
        declarations
                .declaring(types)
                .forEach(table -> declared.put(table.table().key(), table));
        List<Row> rows = new ArrayList<>();
        for (Row stored : tables.lock(batch)) {
            Row row = takeIn(stored);
            Declared now = declared.remove(row.table());
            TableProgress progress = row.progress();
            if (row.job() == null && now == null && !mustFinish(row) && !abandon(row)) {
                tables.remove(row);
                continue;
            }
            if (row.job() == null
                    && now != null
                    && (progress.abandoned || !now.declaration().hasSameColumnsAs(progress.declaration))) {
                // What has been committed took from each row all that the old declaration asked for.
                boolean covered = progress.step == Step.CHECKING
                        ? WithdrawnFindings.searchesAsMuch(now.declaration(), progress.declaration, types)
                        : WithdrawnFindings.covers(now.declaration(), progress.declaration, types);
                if (!covered) {
                    progress.noteWithdrawal();
                }
                progress.withdrawals.removeIf(
                        earlier -> WithdrawnFindings.covers(now.declaration(), earlier.declaration(), types));
                start(row, now);
            }
            rows.add(row);
        }
        declared.forEach((key, table) -> rows.add(start(new Row(batch.id(), key, null, new TableProgress()), table)));
        rows.sort(Comparator.comparing(row -> row.progress().table));
        return rows;
    }

    void startJobs(ErasureBatch batch, List<Row> rows, Set<String> types) {
        for (Row row : rows) {
            TableProgress progress = row.progress();
            boolean waits =
                    progress.held ? !holds.on(row.table()).isEmpty() : progress.notBefore.isAfter(clock.instant());
            if (row.job() != null
                    || waits
                    || (batch.stage() == ErasureBatch.Stage.LINKING
                            && progress.declaration.linksFrom(types).isEmpty())) {
                continue;
            }
            switch (progress.step) {
                case SEARCHING -> submit(row, ErasureSearchJob.TYPE);
                case ERASING -> submit(row, EraseJob.TYPE);
                case CHECKING -> submit(row, VerifyErasureJob.TYPE);
                case SEARCHED, DONE -> {}
            }
        }
    }

    /** The longer an obstacle has stood, the more seldom it is tested. */
    void backOff(TableProgress progress) {
        Instant now = clock.instant();
        if (progress.failingSince == null) {
            progress.failingSince = now;
        }
        long wait = Duration.between(progress.failingSince, now).toMillis() / 4;
        progress.notBefore =
                now.plusMillis(Math.max(SOONEST_RETRY.toMillis(), Math.min(LATEST_RETRY.toMillis(), wait)));
    }

    /** Once a table has been changed, its old files are destroyed even if its declaration is withdrawn. */
    private boolean mustFinish(Row row) {
        return !row.progress().removed.isEmpty()
                && (row.progress().step == Step.DONE
                        || directory.find(row.table()).isPresent());
    }

    /** Ends the work in a table that is no longer declared. Says whether it has something to report. */
    private boolean abandon(Row row) {
        TableProgress progress = row.progress();
        progress.noteWithdrawal();
        if (!progress.withdrawals.isEmpty() && !progress.abandoned) {
            progress.abandoned = true;
            progress.step = Step.DONE;
            progress.obstacle = null;
            progress.held = false;
            progress.checked = null;
            progress.checkedAt = null;
            progress.doubts = Map.of();
            progress.linkDoubts = Map.of();
            progress.preview = List.of();
            tables.store(row);
        }
        return !progress.withdrawals.isEmpty() || !progress.keptFiles.isEmpty();
    }

    private Row start(Row row, Declared table) {
        TableProgress progress = row.progress();
        progress.table = table.table().id() + (table.table().dropped() ? " (dropped)" : "");
        progress.declaration = table.declaration();
        progress.step = Step.SEARCHING;
        progress.abandoned = false;
        progress.notBefore = Instant.EPOCH;
        progress.obstacle = null;
        progress.held = false;
        progress.checked = null;
        tables.store(row);
        return row;
    }

    private void submit(Row row, String type) {
        tables.store(
                row.with(queue.submit(row.table(), type, Map.of(), false, JobOrigin.ERASURE, tables.deadlineOf(row))));
    }

    private Row takeIn(Row row) {
        Optional<JobView> job = Optional.ofNullable(row.job()).flatMap(views::find);
        if (row.job() == null || job.filter(view -> !view.status().isFinished()).isPresent()) {
            return row;
        }
        TableProgress progress = row.progress();
        if (job.filter(view -> view.status() == JobStatus.SUCCEEDED).isEmpty()) {
            failed(row, job.map(JobView::error).orElse(new JobView.Failure("", "Its job was lost")));
        } else if (progress.blocks()) {
            backOff(progress);
        } else if (progress.doubts.isEmpty() && progress.rounds == 0) {
            progress.failingSince = null;
        }
        tables.store(row.with(null));
        return row.with(null);
    }

    /** One failure is often a race with expiry or a writer, so only the second shows as an obstacle. */
    private void failed(Row row, JobView.Failure failure) {
        TableProgress progress = row.progress();
        tables.forgetFound(row);
        progress.held = false;
        if (progress.step == Step.ERASING
                && directory.find(row.table()).filter(purged::isPurged).isPresent()) {
            progress.step = Step.CHECKING;
            progress.obstacle = null;
        } else if (progress.failingSince == null && !LASTING.contains(failure.code())) {
            progress.failingSince = clock.instant();
        } else {
            progress.obstacle = failure.detail();
            backOff(progress);
        }
    }
}
