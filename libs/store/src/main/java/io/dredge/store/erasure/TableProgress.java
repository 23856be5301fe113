package io.dredge.store.erasure;

import io.dredge.core.erasure.MentionFinder;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far a batch of requests has come in one table. It is stored as sealed JSON, and has one writer at a time. */
public final class TableProgress {
    public enum Step {
        SEARCHING,
        SEARCHED,
        ERASING,
        /** Waits out the readers' grace, destroys the old files and makes the last pass. */
        CHECKING,
        DONE
    }

    public String table = "";
    public PrivacyDeclaration declaration = PrivacyDeclaration.NONE;
    public Step step = Step.SEARCHING;
    public Instant notBefore = Instant.EPOCH;

    /** Why the step cannot be finished now. */
    public @Nullable String obstacle;

    /** The obstacle is a legal hold, so there is no point in trying again while it stands. */
    public boolean held;

    public @Nullable Instant failingSince;

    public List<String> columns = List.of();

    /** The state of the table in which the search met what is {@link #found}. */
    public @Nullable String searchedState;

    public boolean foundAnyone;
    public Map<UUID, Share> found = Map.of();
    public Map<UUID, List<ErasureDoubt>> doubts = Map.of();
    public Map<UUID, List<NamedIdentity>> linked = Map.of();

    /** The doubts of the search that found the links, which a second search does not repeat. */
    public Map<UUID, List<ErasureDoubt>> linkDoubts = Map.of();

    /** The linked identities that other people have too, which {@link #doubts} asks about. */
    public Map<UUID, List<NamedIdentity>> sharedLinks = Map.of();

    /**
     * The batch has been blocked, so others may have come to share a linked identity since its tables were searched.
     */
    public boolean delayed;

    /** The requests that skipped a shared link between this table's commit and the dropping of its history. */
    public Set<UUID> skippedAfterCommit = new HashSet<>();

    /** What a dry run says of the table's files. */
    public List<AffectedFile> preview = List.of();

    /** What was found under declarations that the present one does not cover. */
    public List<WithdrawnFindings> withdrawals = new ArrayList<>();

    /**
     * The table no longer declares any of the batch's types, or is no longer managed, so nothing more is done to it.
     */
    public boolean abandoned;

    public Set<String> losses = new LinkedHashSet<>();

    /** By the job that committed them, so that a repeated step counts nothing twice. */
    public Map<UUID, Map<UUID, Share>> removed = new HashMap<>();

    /** How many last passes have found someone. */
    public int rounds;

    public @Nullable Instant committedAt;
    public boolean historyToDrop;
    public boolean historyToSettle;
    public long filesDestroyed;
    public @Nullable Instant destroyedAt;

    /** Replaced files that lie where Dredge deletes nothing. */
    public Set<String> outside = new HashSet<>();

    public @Nullable Instant firstListedAt;

    /** The unfinished files that the first look at storage met. Later ones are new writes, and are not waited for. */
    public @Nullable Set<String> unfinished;

    /** Unreferenced files that were to be destroyed. One that is met again has survived. */
    public Set<String> condemned = new HashSet<>();

    /** The files that wait for a writer or for a privacy officer's answer. */
    public List<AffectedFile> awaited = List.of();

    public @Nullable Instant awaitedSince;

    /** How many files of the batch had an answer when one last ended the wait. */
    public int answersSeen;

    /** When to see whether a writer has committed, however long the obstacle has stood. */
    public @Nullable Instant lookAgainAt;

    /** For each request, how many files that hold its people a privacy officer has chosen to keep. */
    public Map<UUID, Integer> keptFiles = Map.of();

    /** Set once a thorough search has found nobody. */
    public SearchResult.@Nullable Coverage checked;

    public @Nullable Instant checkedAt;
    public List<String> notes = List.of();

    /** An unfinished job, on any table, that named someone when the table was done. */
    public @Nullable UUID awaitedJob;

    /** What a search foresees is no obstacle yet. */
    public boolean blocks() {
        return obstacle != null && step != Step.SEARCHED;
    }

    /** Whether a request for these types waits for the table, and reports on it. */
    public boolean concerns(Collection<String> types) {
        return declaration.declaresAny(types)
                || withdrawals.stream()
                        .anyMatch(earlier -> earlier.declaration().declaresAny(types));
    }

    /** Remembers what has been found and not erased, before the declaration under which it was found is given up. */
    public void noteWithdrawal() {
        boolean inUnreferencedFile = awaited.stream().anyMatch(AffectedFile::holdsPerson);
        if (step != Step.DONE && (foundAnyone || inUnreferencedFile)) {
            withdrawals.add(
                    new WithdrawnFindings(declaration, searchedState, found, inUnreferencedFile || found.isEmpty()));
        }
    }

    /** What the latest search found of a request's people. */
    public TableFinding findingOf(UUID request) {
        return new TableFinding(
                declaration, searchedState, abandoned ? Share.NONE : found.getOrDefault(request, Share.NONE));
    }

    /** What every search found of them, under this declaration and those that were given up. */
    public List<TableFinding> findingsOf(UUID request) {
        return Stream.concat(withdrawals.stream().map(earlier -> earlier.of(request)), Stream.of(findingOf(request)))
                .toList();
    }

    public TableReport reportFor(UUID request) {
        Share gone = removed.values().stream()
                .map(shares -> shares.getOrDefault(request, Share.NONE))
                .reduce(Share.NONE, Share::plus);
        return new TableReport(
                table,
                step,
                declaration.blanked().isEmpty() ? "delete" : "blank",
                columns,
                Share.largest(findingsOf(request)),
                gone.rows(),
                gone.currentRows(),
                gone.files(),
                filesDestroyed,
                List.copyOf(losses),
                obstacle == null ? null : MentionFinder.mask(obstacle),
                step == Step.CHECKING && obstacle == null && notBefore.isAfter(Instant.EPOCH) ? notBefore : null,
                destroyedAt,
                checkedAt,
                checked == null ? List.of() : checked.versions(),
                checked == null ? 0 : checked.files(),
                notes,
                notErased(request));
    }

    private List<String> notErased(UUID request) {
        Set<String> statements = new LinkedHashSet<>();
        for (WithdrawnFindings earlier : withdrawals) {
            if (earlier.uncounted()) {
                statements.add(TableReport.WITHDRAWN);
            } else {
                earlier.of(request).leftBy(findingOf(request)).ifPresent(statements::add);
            }
        }
        if (skippedAfterCommit.contains(request)) {
            statements.add(
                    "The person was found, and may not be wholly erased: a shared link was skipped after rows had"
                            + " been removed, so earlier versions may still hold the rows that only the link led to");
        }
        if (keptFiles.containsKey(request)) {
            statements.add("The person was found, and not erased, in " + keptFiles.get(request)
                    + " files that are not the table's own and that a privacy officer chose to keep");
        }
        return List.copyOf(statements);
    }
}
