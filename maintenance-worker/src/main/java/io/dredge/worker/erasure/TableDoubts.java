package io.dredge.worker.erasure;

import io.dredge.core.erasure.PlausibilityLimits;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.state.Confirmations;
import io.dredge.core.erasure.state.ErasureDoubt;
import io.dredge.core.erasure.state.TableEvent;
import io.dredge.core.table.TableRef;
import io.dredge.store.erasure.ErasureBatchStore.StoredMatches;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Collects the doubts that a search raises in one table, leaving out those that have been confirmed. */
final class TableDoubts {
    private final TableErasureContext erasure;
    private final BatchSubjects people;
    private final String table;
    private final Confirmations confirmations;
    private final Map<UUID, List<ErasureDoubt>> open = new HashMap<>();

    TableDoubts(TableErasureContext erasure) {
        this.erasure = erasure;
        people = erasure.people();
        table = erasure.current().scope().table();
        confirmations = erasure.services.requests().confirmations(erasure.batch);
    }

    Map<UUID, List<ErasureDoubt>> open() {
        return open;
    }

    /** What a late search leaves to erase. If it has raised a doubt, the table goes back to its search, which asks. */
    Optional<StoredMatches> matchesUnlessInDoubt(SearchResult findings) {
        raiseForAmbiguities(findings);
        if (open.isEmpty()) {
            return Optional.of(StoredMatches.of(findings));
        }
        erasure.apply(new TableEvent.DoubtRaised());
        return Optional.empty();
    }

    void raiseForShares(SearchResult findings) {
        plausibility().ofShares(findings, table).forEach((number, text) -> raiseImplausible(number, "share", text));
    }

    void raiseForLinks(SearchResult findings) {
        plausibility().ofLinks(findings, table).forEach((number, text) -> {
            if (findings.linked().getOrDefault(number, Set.of()).size() <= SearchResult.MOST_LINKED) {
                raiseImplausible(number, "links", text);
                return;
            }
            String unbounded = "is linked to more than " + SearchResult.MOST_LINKED + " other identities in " + table
                    + ", which is too many to follow even if confirmed";
            for (UUID request : people.subjects().requestsOf(number)) {
                raise(request, doubt(request, number, "unbounded", 0, unbounded));
            }
        });
    }

    /** Rewrites copy a row into ever more files, so a confirmation is measured by the current version's rows. */
    void raiseForAmbiguities(SearchResult findings) {
        people.subjects().ambiguities(findings, table).forEach((number, text) -> {
            long rows = findings.current().byIdentity().getOrDefault(number, 0L);
            for (UUID request : people.subjects().requestsOf(number)) {
                raiseUnlessConfirmed(request, ambiguity(request, number, rows, text));
            }
        });
    }

    /** Says whether the request has to ask about an identity that is shared in this table or another. */
    boolean raiseForSharedLink(UUID request, int number, TableRef where) {
        String text = "other people share in "
                + (where.key().equals(erasure.job.ref().key()) ? table : where.id())
                + ", and a confirmation would erase them too. Skip the shared links to spare them";
        return raiseUnlessConfirmed(request, doubt(where, request, number, "shared", 0, text));
    }

    /** Whether this many rows that may be another person's are more than one of their requests has confirmed. */
    boolean isUnconfirmed(int number, long rows) {
        return people.subjects().requestsOf(number).stream()
                .anyMatch(request -> !confirmations.covers(request, ambiguity(request, number, rows, "")));
    }

    /** The rows that a last pass finds are not those that were confirmed before it, so each round asks anew. */
    private ErasureDoubt ambiguity(UUID request, int number, long rows, String text) {
        return doubt(
                request, number, "rows of round " + erasure.current().findings().rounds(), rows, text);
    }

    private void raiseImplausible(int number, String kind, String text) {
        for (UUID request : people.subjects().requestsOf(number)) {
            ErasureDoubt doubt = doubt(request, number, kind, 0, text);
            if (!confirmations.coversImplausible(request, doubt)) {
                raise(request, doubt);
            }
        }
    }

    private boolean raiseUnlessConfirmed(UUID request, ErasureDoubt doubt) {
        boolean raised = !confirmations.covers(request, doubt);
        if (raised) {
            raise(request, doubt);
        }
        return raised;
    }

    private void raise(UUID request, ErasureDoubt doubt) {
        open.computeIfAbsent(request, first -> new ArrayList<>()).add(doubt);
    }

    private ErasureDoubt doubt(UUID request, int number, String kind, long rows, String text) {
        return doubt(erasure.job.ref(), request, number, kind, rows, text);
    }

    private ErasureDoubt doubt(TableRef where, UUID request, int number, String kind, long rows, String text) {
        String cause = where.key() + " " + kind + " " + people.subjects().ambiguityOf(number);
        return new ErasureDoubt(
                people.keyOf(request, number, cause), cause, rows, people.describe(request, number) + " " + text);
    }

    private PlausibilityLimits plausibility() {
        return erasure.services.properties().plausibility();
    }
}
