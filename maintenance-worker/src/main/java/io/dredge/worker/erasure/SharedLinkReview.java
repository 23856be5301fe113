package io.dredge.worker.erasure;

import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.state.TableErasure;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.erasure.DeclarationStore.Declared;
import io.dredge.store.erasure.ErasureBatch;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Looks for other people who share a batch's linked identities, at each step before a table loses rows under them. */
record SharedLinkReview(TableErasureContext erasure) {

    /** The table's search, which also collects whom its rows show beside a linked identity. */
    IdentitySearch search(Table table) {
        IdentitySearch search = erasure.search(table);
        return erasure.people.linkedTypes().isEmpty()
                ? search
                : own().backwards(search, table.erasure().columns());
    }

    /** The same, for a commit, which must stop at doubtful rows that were written after the search. */
    IdentitySearch searchToCommit(Table table) {
        IdentitySearch search = search(table);
        TableDoubts doubts = new TableDoubts(erasure);
        search = search.withUnconfirmed(doubts::isUnconfirmed);
        if (erasure.people.linkedTypes().isEmpty()) {
            return search;
        }
        return search.withSharedLinks(met -> {
            Map<UUID, List<Integer>> shared = own().in(met.rowsByIdentity().keySet(), met.linkedRows());
            // Hudi asks from the threads that rewrite its file groups.
            synchronized (doubts) {
                return doubts.raiseForSharedLinks(erasure.job.ref(), shared);
            }
        });
    }

    /** Whether this table is to be erased by a link long after the batch's tables were searched together. */
    boolean isOutdated() {
        TableErasure table = erasure.current();
        return erasure.batch.stage() == ErasureBatch.Stage.ERASING
                && (table.delays().batchDelayed() || table.findings().rounds() > 0)
                && erasure.declaration().declaresAny(erasure.people.linkedTypes());
    }

    /** Raises what a {@link #search} has shown. */
    void raise(TableDoubts doubts, SearchResult findings) {
        Set<Integer> found = findings.stored().byIdentity().keySet();
        if (erasure.people.linkedTypes().isEmpty() || found.isEmpty()) {
            return;
        }
        doubts.raiseForSharedLinks(erasure.job.ref(), own().in(found, findings.linkedRows()));
        if (isOutdated()) {
            for (TableRef other : othersThatCouldShowSharing()) {
                Map<UUID, List<Integer>> shared = sharedIn(other);
                shared.values().forEach(numbers -> numbers.retainAll(found));
                doubts.raiseForSharedLinks(other, shared);
            }
        }
    }

    /** A table that has only the linked type cannot tell whose its rows are, and one that has two types may. */
    private List<TableRef> othersThatCouldShowSharing() {
        return erasure.services.declarations().declaring(erasure.people.linkedTypes()).stream()
                .filter(other -> erasure.people.couldShowSharing(other.declaration()))
                .map(Declared::table)
                .filter(other -> !other.dropped()
                        && !other.key().equals(erasure.job.ref().key()))
                .toList();
    }

    private Map<UUID, List<Integer>> sharedIn(TableRef other) {
        for (int attempt = 1; ; attempt++) {
            try {
                return searchOther(erasure.services.managed().load(other));
            } catch (RuntimeException e) {
                // That table's own erasure may have destroyed a file just now.
                if (attempt > 1) {
                    DredgeException known = FailureClassifier.classify(e);
                    String message =
                            other.id() + " could show that a linked identity is shared, and cannot be searched: "
                                    + known.getMessage();
                    throw known.code() == ErrorCode.INTERNAL ? e : new DredgeException(known.code(), message, e);
                }
            }
        }
    }

    private Map<UUID, List<Integer>> searchOther(Table table) {
        PrivacyDeclaration declaration =
                erasure.services.declarations().follow(table).declaration();
        SharedLinks links = new SharedLinks(erasure.people, declaration);
        IdentitySearch search = new IdentitySearch(erasure.people.subjects(), declaration);
        SearchResult findings =
                table.erasure().search(links.backwards(search, table.erasure().columns()));
        return links.in(findings.stored().byIdentity().keySet(), findings.linkedRows());
    }

    private SharedLinks own() {
        return new SharedLinks(erasure.people, erasure.declaration());
    }
}
