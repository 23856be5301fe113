package io.dredge.worker.erasure;

import io.dredge.core.cleanup.Cleanups;
import io.dredge.core.erasure.Declaration;
import io.dredge.core.erasure.Findings;
import io.dredge.core.erasure.Search;
import io.dredge.core.job.Options;
import io.dredge.core.table.Table;
import io.dredge.platform.erasure.LegalHolds;
import io.dredge.platform.erasure.TableProgress;
import io.dredge.worker.cleanup.Deletions;
import io.dredge.worker.erasure.BatchTables.Found;
import io.dredge.worker.job.JobContext;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One job's part of a batch: its table, whom to look for, and the steps that the jobs share. */
record TableWork(ErasureJobs services, JobContext job, Batch batch, TableProgress progress) {

    People people() {
        return services.people().of(batch);
    }

    Search search() {
        return search(progress.declaration.withoutLinks());
    }

    Search search(Declaration declaration) {
        Options policy = new Options(Map.of(), services.defaults().of(job.table(), "erasure"));
        return new Search(
                people().subjects(), declaration, policy.flag("dropSavepoints").orElse(false));
    }

    Instant now() {
        return services.clock().instant();
    }

    void save() {
        save(null);
    }

    void save(@Nullable Found found) {
        services.tables().save(job.fence(), progress, found);
    }

    static Found found(Findings findings) {
        return new Found(findings.coverage().mark(), findings.holders());
    }

    /** Throws unless Dredge may both commit to the table and delete its files. */
    static void requireErasable(Table table) {
        table.requireWritable();
        Cleanups.requireOwnFiles(table);
    }

    /** Notes a legal hold as the obstacle, if the table has one. Ask just before each change. */
    boolean isHeld() {
        Optional<LegalHolds.Hold> hold =
                services.holds().on(job.ref().key()).stream().findFirst();
        progress.held = hold.isPresent();
        hold.ifPresent(first -> progress.obstacle = "It is under the legal hold " + first.id() + ": " + first.reason());
        return progress.held;
    }

    Instant endOfGrace(Instant from) {
        return batch.immediate()
                ? Instant.EPOCH
                : from.plus(services.properties().readerGrace());
    }

    /** Lists files for destruction. Those that Dredge may not delete are noted first, so that no crash loses them. */
    void condemn(Collection<String> files, Instant notBefore) {
        List<String> outside = services.deleter().enlistToDestroy(job, batch.id(), files, notBefore);
        if (progress.outside.addAll(outside)) {
            save(services.tables().found(job.fence()).orElse(null));
        }
    }

    /** Destroys the listed files whose time has come, and says whether none is left. If not, the progress says why. */
    boolean destroy() {
        if (!services.holds().on(job.ref().key()).isEmpty()
                && !services.deleter().awaitingDestruction(job, batch.id()).isEmpty()
                && isHeld()) {
            return false;
        }
        job.stage("destroying files");
        Deletions done = services.deleter().destroy(job, batch.id());
        if (done.removedFiles() > progress.filesDestroyed) {
            progress.filesDestroyed = done.removedFiles();
            progress.destroyedAt = now();
        }
        done.failure().ifPresent(cause -> progress.obstacle = "Storage does not let a file be destroyed: " + cause);
        done.nextDue().ifPresent(due -> progress.notBefore = due);
        return done.waiting() == 0;
    }
}
