package io.dredge.worker.erasure;

import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.table.Table;
import io.dredge.storage.Storage;
import io.dredge.store.erasure.Share;
import io.dredge.store.erasure.TableProgress;
import io.dredge.store.erasure.TableProgress.Step;
import io.dredge.worker.erasure.TableProgressStore.Found;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.SimpleJob;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Destroys the files that an erasure replaced, and then makes the last pass: it reads all of the table's storage
 * afresh.
 */
@Component
class VerifyErasureJob implements SimpleJob {
    static final String TYPE = "erasure-check";

    private static final int MOST_ROUNDS = 4;

    private final ErasureJobs jobs;
    private final UnreferencedFileLister listing;
    private final Storage storage;
    private final PurgedTables purged;

    VerifyErasureJob(ErasureJobs jobs, UnreferencedFileLister listing, Storage storage, PurgedTables purged) {
        this.jobs = jobs;
        this.listing = listing;
        this.storage = storage;
        this.purged = purged;
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        return jobs.run(job, erasure -> {
            if (erasure.progress().step == Step.CHECKING) {
                erasure.progress().notBefore = Instant.EPOCH;
                erasure.save(check(erasure));
            }
            return Map.of("clean", erasure.progress().step == Step.DONE);
        });
    }

    /** Returns what is still to be erased, if the table holds anyone. */
    private @Nullable Found check(TableErasureContext erasure) {
        JobContext job = erasure.job();
        TableProgress progress = erasure.progress();
        if (purged.isPurged(job.ref())) {
            progress.step = purged.clear(erasure) ? Step.DONE : Step.CHECKING;
            return null;
        }
        TableErasureContext.requireErasable(job.table());
        if (progress.historyToDrop) {
            if (erasure.isHeld()) {
                return null;
            }
            Instant graceOver = erasure.endOfGrace(Objects.requireNonNull(progress.committedAt));
            job.table().erasure().dropHistory(erasure.search(), files -> erasure.condemn(files, graceOver));
            progress.historyToDrop = false;
            progress.historyToSettle = true;
        }
        if (!erasure.destroy()) {
            return null;
        }
        if (progress.historyToSettle) {
            job.table().erasure().settleHistory(erasure.search());
            progress.historyToSettle = false;
        }
        job.stage("checking storage");
        SearchResult findings = searchUnchecked(erasure);
        if (!findings.foundAnyone()) {
            if (!new UnreferencedFileSweep(erasure, listing).clear() || remainsOutside(progress)) {
                return null;
            }
            // A file that was committed during the listing was not unreferenced.
            findings = searchUnchecked(erasure);
        }
        if (findings.foundAnyone()) {
            Found found = again(progress, findings);
            return erasure.searchesAgainFor(findings) ? null : found;
        }
        progress.step = Step.DONE;
        return null;
    }

    /** Searches everything the first time, and after that what has been added. */
    private static SearchResult searchUnchecked(TableErasureContext erasure) {
        TableProgress progress = erasure.progress();
        Instant now = erasure.now();
        Table table = erasure.job().reload();
        IdentitySearch search = erasure.search(table);
        SearchResult.Coverage earlier = progress.checked;
        SearchResult findings = earlier == null
                ? table.erasure().searchThoroughly(search)
                : table.erasure().searchSince(search, earlier.mark());
        SearchResult.Coverage covered = findings.coverage();
        if (earlier == null || !earlier.state().equals(covered.state())) {
            progress.checked = new SearchResult.Coverage(
                    covered.state(),
                    covered.mark(),
                    covered.versions(),
                    covered.files() + (earlier == null ? 0 : earlier.files()));
        }
        progress.checkedAt = now;
        return findings;
    }

    private static Found again(TableProgress progress, SearchResult findings) {
        progress.step = Step.ERASING;
        progress.checked = null;
        progress.foundAnyone = true;
        progress.found = new HashMap<>(progress.found);
        Share.byRequest(findings.holders()).forEach(progress.found::putIfAbsent);
        progress.losses.addAll(findings.losses());
        if (++progress.rounds >= MOST_ROUNDS) {
            progress.obstacle = "The person is still found after " + progress.rounds
                    + " rewrites: a writer may keep adding them, or the table's catalog keeps metadata that names them";
        }
        return TableErasureContext.found(findings);
    }

    private boolean remainsOutside(TableProgress progress) {
        progress.outside.removeIf(file -> storage.stat(file).isEmpty());
        progress.outside.stream()
                .sorted()
                .findFirst()
                .ifPresent(first -> progress.obstacle = progress.outside.size()
                        + " replaced files lie outside the table's folders, where Dredge deletes nothing. Delete them, starting with "
                        + first);
        return !progress.outside.isEmpty();
    }
}
