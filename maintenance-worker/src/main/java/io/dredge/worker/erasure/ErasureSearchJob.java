package io.dredge.worker.erasure;

import io.dredge.core.erasure.SearchResult;
import io.dredge.core.table.Table;
import io.dredge.store.erasure.NamedIdentity;
import io.dredge.store.erasure.Share;
import io.dredge.store.erasure.TableProgress;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.SimpleJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Finds a batch's people in one table. It only reads, so it waits for no other job. */
@Component
class ErasureSearchJob implements SimpleJob {
    static final String TYPE = "erasure-search";

    private final ErasureJobs jobs;
    private final UnreferencedFileLister listing;
    private final PurgedTables purged;

    ErasureSearchJob(ErasureJobs jobs, UnreferencedFileLister listing, PurgedTables purged) {
        this.jobs = jobs;
        this.listing = listing;
        this.purged = purged;
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public boolean holdsTable() {
        return false;
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        return jobs.run(job, erasure -> {
            if (purged.isPurged(job.ref())) {
                passOver(erasure);
                return Map.of("filesSearched", 0);
            }
            SearchResult findings = search(erasure);
            // Rows that may be another person's are counted again when the erasure begins, as more may have come.
            boolean certain =
                    erasure.people().subjects().ambiguities(findings, "").isEmpty();
            erasure.save(findings.foundAnyone() && certain ? TableErasureContext.found(findings) : null);
            return Map.of("filesSearched", findings.coverage().files());
        });
    }

    /** A purged table has no rows, and the last pass deals with what is left in its folder. */
    private void passOver(TableErasureContext erasure) {
        TableProgress progress = erasure.progress();
        progress.foundAnyone = false;
        progress.doubts = Map.of();
        progress.preview = erasure.batch().dryRun() ? purged.preview(erasure) : List.of();
        progress.step = TableProgress.Step.SEARCHED;
        erasure.save();
    }

    private SearchResult search(TableErasureContext erasure) {
        TableProgress progress = erasure.progress();
        Table table = erasure.job().table();
        boolean linking = erasure.batch().stage() == ErasureBatch.Stage.LINKING;
        SharedLinkReview sharedLinks = new SharedLinkReview(erasure);
        SearchResult findings = table.erasure().search(linking ? erasure.searchWithLinks() : sharedLinks.search(table));
        progress.searchedState = findings.coverage().state();
        progress.found = Share.byRequest(findings.holders());
        progress.foundAnyone = findings.foundAnyone();
        // What an earlier commit has cost the table stays in the receipt.
        if (progress.removed.isEmpty()) {
            progress.losses.clear();
        }
        progress.losses.addAll(findings.losses());
        progress.linked = linking ? linked(erasure.people(), findings) : Map.of();
        TableDoubts doubts = new TableDoubts(erasure);
        doubts.raiseForShares(findings);
        doubts.raiseForAmbiguities(findings);
        if (linking) {
            doubts.raiseForLinks(findings);
        }
        progress.sharedLinks = linking ? Map.of() : sharedLinks.raise(doubts, findings);
        progress.doubts = doubts.open();
        if (erasure.batch().dryRun() && table.readOnlyReason().isEmpty()) {
            progress.preview = new FilePreview(erasure, listing).of(erasure.search(), findings);
        }
        progress.step = TableProgress.Step.SEARCHED;
        progress.obstacle = table.readOnlyReason()
                .or(table.cleanup()::borrowedFilesReason)
                .map(reason -> "Dredge does not change it: " + reason)
                .orElse(findings.obstacle());
        if (findings.foundAnyone()) {
            erasure.isHeld();
        }
        return findings;
    }

    private static Map<UUID, List<NamedIdentity>> linked(BatchSubjects people, SearchResult findings) {
        Map<UUID, List<NamedIdentity>> linked = new HashMap<>();
        findings.linked().forEach((identity, others) -> {
            for (UUID request : people.subjects().requestsOf(identity)) {
                int place = people.placeOf(request, identity);
                others.forEach(other -> linked.computeIfAbsent(request, first -> new ArrayList<>())
                        .add(new NamedIdentity(place, other)));
            }
        });
        return linked;
    }
}
