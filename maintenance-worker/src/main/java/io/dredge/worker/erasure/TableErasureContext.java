package io.dredge.worker.erasure;

import io.dredge.core.erasure.DeclarationEditor;
import io.dredge.core.erasure.FollowedDeclaration;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.LeafColumn;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.options.JobOptions;
import io.dredge.core.table.CleanupPreconditions;
import io.dredge.core.table.Table;
import io.dredge.store.cleanup.DeletionProgress;
import io.dredge.store.erasure.LegalHolds;
import io.dredge.store.erasure.TableProgress;
import io.dredge.worker.erasure.TableProgressStore.Found;
import io.dredge.worker.job.JobContext;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One job's part of a batch: its table, whom to look for, and the steps that the jobs share. */
record TableErasureContext(ErasureJobs services, JobContext job, ErasureBatch batch, TableProgress progress) {

    BatchSubjects people() {
        return services.people().of(batch);
    }

    IdentitySearch search() {
        return search(job.table());
    }

    /** Searches under the schema of the table as given. */
    IdentitySearch search(Table table) {
        return search(follow(table, false, false).withoutLinks());
    }

    IdentitySearch searchWithLinks() {
        return search(follow(job.table(), true, false));
    }

    /** Brings the declaration up to date with the table's schema, and throws if a change leaves it in doubt. */
    private PrivacyDeclaration follow(Table table, boolean withLinks, boolean reloaded) {
        List<LeafColumn> columns = table.erasure().columns();
        Set<String> types = people().subjects().types();
        PrivacyDeclaration stored = services.declarations().follow(table).declaration();
        FollowedDeclaration own = new FollowedDeclaration(progress.declaration, columns);
        // The owner's changes to the columns take effect between jobs, and start the table's search again.
        boolean unchanged = stored.hasSameColumnsAs(progress.declaration) || stored.hasSameColumnsAs(own.declaration());
        FollowedDeclaration followed = unchanged ? new FollowedDeclaration(stored, columns) : own;
        PrivacyDeclaration declaration = followed.declaration();
        Set<String> needed = new TreeSet<>(types);
        if (withLinks) {
            declaration.linksFrom(types).forEach(link -> needed.add(link.to()));
        }
        // A table whose declaration was withdrawn only finishes what it began.
        Optional<String> doubt = followed.obstacle(needed).filter(any -> stored.declaresAny(types));
        if (doubt.isPresent() && reloaded) {
            throw new DredgeException(ErrorCode.UNSUPPORTED, doubt.get());
        } else if (doubt.isPresent()) {
            // The declaration may know of a newer schema than the job does.
            return follow(job.reload(), withLinks, true);
        }
        if (!declaration.hasSameColumnsAs(progress.declaration)) {
            progress.checked = null;
        }
        progress.declaration = declaration;
        progress.columns = new DeclarationEditor(columns, declaration)
                .labelsOf(types.stream()
                        .flatMap(type -> declaration.identities().getOrDefault(type, List.of()).stream())
                        .toList());
        return declaration;
    }

    private IdentitySearch search(PrivacyDeclaration declaration) {
        JobOptions policy = new JobOptions(Map.of(), services.defaults().of(job.table(), "erasure"));
        return new IdentitySearch(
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

    /**
     * Sends the table back to its search, which asks for a confirmation, if rows that may be another person's have
     * arrived since. Says whether it did.
     */
    boolean searchesAgainFor(SearchResult findings) {
        return searchesAgainFor(findings, new TableDoubts(this));
    }

    /** @param doubts what else the findings have raised */
    boolean searchesAgainFor(SearchResult findings, TableDoubts doubts) {
        doubts.raiseForAmbiguities(findings);
        if (doubts.open().isEmpty()) {
            return false;
        }
        progress.step = TableProgress.Step.SEARCHING;
        return true;
    }

    BiPredicate<Integer, Long> unconfirmed() {
        return new TableDoubts(this)::isUnconfirmed;
    }

    static Found found(SearchResult findings) {
        return new Found(findings.coverage().mark(), findings.holders());
    }

    /** Throws unless Dredge may both commit to the table and delete its files. */
    static void requireErasable(Table table) {
        table.requireWritable();
        CleanupPreconditions.requireOwnFiles(table);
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
        List<String> outside = services.deleter().scheduleDestruction(job, batch.id(), files, notBefore);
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
        DeletionProgress done = services.deleter().destroy(job, batch.id());
        if (done.removedFiles() > progress.filesDestroyed) {
            progress.filesDestroyed = done.removedFiles();
            progress.destroyedAt = now();
        }
        done.failure().ifPresent(cause -> progress.obstacle = "Storage does not let a file be destroyed: " + cause);
        done.nextDue().ifPresent(due -> progress.notBefore = due);
        return done.waiting() == 0;
    }
}
