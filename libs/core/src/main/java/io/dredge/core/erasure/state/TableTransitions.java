package io.dredge.core.erasure.state;

import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.state.TableErasure.Commits;
import io.dredge.core.erasure.state.TableErasure.Delays;
import io.dredge.core.erasure.state.TableErasure.Findings;
import io.dredge.core.erasure.state.TableErasure.History;
import io.dredge.core.erasure.state.TableErasure.Scope;
import io.dredge.core.erasure.state.TableErasure.Sweep;
import io.dredge.core.erasure.state.TableState.Blocked;
import io.dredge.core.erasure.state.TableState.CleanSearch;
import io.dredge.core.erasure.state.TableState.Done;
import io.dredge.core.erasure.state.TableState.Doubts;
import io.dredge.core.erasure.state.TableState.Erasing;
import io.dredge.core.erasure.state.TableState.Found;
import io.dredge.core.erasure.state.TableState.Obstacle;
import io.dredge.core.erasure.state.TableState.Searching;
import io.dredge.core.erasure.state.TableState.Verifying;
import io.dredge.core.erasure.state.TableState.WaitingForReaders;
import io.dredge.core.erasure.state.TableState.Withdrawn;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one function that moves a table's erasure on. */
public final class TableTransitions {
    private static final Duration SOONEST_RETRY = Duration.ofSeconds(2);
    private static final Duration LATEST_RETRY = Duration.ofMinutes(15);
    private static final int MOST_ROUNDS = 4;
    private static final Verifying UNCHECKED = new Verifying(null, Instant.EPOCH);

    private final TableErasure table;
    private final Findings findings;
    private final Commits commits;
    private final Delays delays;
    private final Instant now;

    private TableTransitions(TableErasure table, Instant now) {
        this.table = table;
        findings = table.findings();
        commits = table.commits();
        delays = table.delays();
        this.now = now;
    }

    /**
     * Gives the erasure after an event, whose {@link TableErasure#nextJob} is the job to start. An orchestrator's event
     * that does not concern the state changes nothing.
     *
     * @throws IllegalStateException if a job reports what it must not have done in this state
     */
    public static TableErasure next(TableErasure table, TableEvent event, Instant now) {
        return new TableTransitions(table, now).after(event);
    }

    private TableErasure after(TableEvent event) {
        if (event instanceof TableEvent.Redeclared redeclared) {
            return redeclared(redeclared);
        } else if (event instanceof TableEvent.Undeclared undeclared) {
            return undeclared(undeclared.stillManaged());
        } else if (event instanceof TableEvent.LinksFollowed followed) {
            return linksFollowed(followed.types());
        } else if (event instanceof TableEvent.LinksSkipped skipped) {
            return linksSkipped(skipped.types());
        } else if (event instanceof TableEvent.Released) {
            return table.state() instanceof Found found ? released(found) : table;
        } else if (event instanceof TableEvent.BatchDelayed) {
            return table.with(new Delays(delays.failingSince(), true, delays.answersSeen()));
        } else if (event instanceof TableEvent.FilesAnswered answered) {
            return filesAnswered(answered.files());
        } else if (event instanceof TableEvent.JobSucceeded) {
            return jobSucceeded();
        } else if (event instanceof TableEvent.JobFailed failed) {
            return jobFailed(failed);
        } else if (event instanceof TableEvent.SchemaFollowed followed) {
            return schemaFollowed(followed);
        } else if (event instanceof TableEvent.Searched searched) {
            return searched(searched);
        } else if (event instanceof TableEvent.FoundPurged purged) {
            return found(Map.of(), Map.of(), purged.preview(), null)
                    .with(findings(false, findings.linked(), findings.withdrawals()));
        } else if (event instanceof TableEvent.DoubtRaised) {
            require(Erasing.class);
            return table.with(new Searching(Doubts.NONE));
        } else if (event instanceof TableEvent.Committed committed) {
            return committed(committed);
        } else if (event instanceof TableEvent.CheckBegan) {
            require(table.awaitsCheck() && !graceEnds().isAfter(now));
            return table.with(resumingAt(dueNow()));
        } else if (event instanceof TableEvent.HistoryDropped) {
            return history(History.TO_DROP, History.TO_SETTLE);
        } else if (event instanceof TableEvent.HistorySettled) {
            return history(History.TO_SETTLE, History.CLEAN);
        } else if (event instanceof TableEvent.DeletionsChanged changed) {
            return table.with(changed.deletions());
        } else if (event instanceof TableEvent.Swept swept) {
            require(Verifying.class);
            return table.with(swept.sweep());
        } else if (event instanceof TableEvent.Checked checked) {
            return checked(checked.result(), checked.began());
        } else if (event instanceof TableEvent.Verified verified) {
            return verified(verified.tablePurged());
        } else if (event instanceof TableEvent.Postponed postponed) {
            return postponed(postponed.until());
        }
        require(table.at(Erasing.class) || table.awaitsCheck());
        return blocked(((TableEvent.Obstructed) event).obstacle(), table.state().unblocked());
    }

    private TableErasure redeclared(TableEvent.Redeclared event) {
        PrivacyDeclaration earlier = table.scope().declaration();
        PrivacyDeclaration later = event.declaration();
        if (!table.at(Withdrawn.class) && later.hasSameColumnsAs(earlier)) {
            return table;
        }
        // What has been committed took from each row all that the old declaration asked for.
        boolean covered = table.awaitsCheck()
                ? WithdrawnFindings.searchesAsMuch(later, earlier, event.types())
                : WithdrawnFindings.covers(later, earlier, event.types());
        List<WithdrawnFindings> withdrawals = new ArrayList<>(covered ? findings.withdrawals() : withdrawingFindings());
        withdrawals.removeIf(withdrawn -> WithdrawnFindings.covers(later, withdrawn.declaration(), event.types()));
        return table.with(new Searching(table.doubts()))
                .with(new Scope(event.table(), later, table.scope().columns()))
                .with(findings(findings.anyone(), findings.linked(), withdrawals));
    }

    private TableErasure undeclared(boolean stillManaged) {
        // Once a table has been changed, its old files are destroyed even if its declaration is withdrawn.
        boolean mustFinish = !commits.removed().isEmpty() && (table.hasEnded() || stillManaged);
        List<WithdrawnFindings> withdrawals = withdrawingFindings();
        boolean onlyKeptFiles = withdrawals.isEmpty() && !table.sweep().kept().isEmpty();
        return mustFinish || onlyKeptFiles
                ? table
                : table.with(new Withdrawn()).with(findings(findings.anyone(), findings.linked(), withdrawals));
    }

    /** The withdrawals, with what has been found under the present declaration and not yet erased. */
    private List<WithdrawnFindings> withdrawingFindings() {
        boolean inUnreferencedFile = table.sweep().awaited().stream().anyMatch(AffectedFile::holdsPerson);
        if (table.hasEnded() || !(findings.anyone() || inUnreferencedFile)) {
            return findings.withdrawals();
        }
        boolean uncounted = inUnreferencedFile || findings.shares().isEmpty();
        WithdrawnFindings present =
                new WithdrawnFindings(table.scope().declaration(), findings.tableState(), findings.shares(), uncounted);
        return Stream.concat(findings.withdrawals().stream(), Stream.of(present))
                .toList();
    }

    private TableErasure linksFollowed(Set<String> types) {
        if (!table.at(Found.class) || !table.scope().declaration().declaresAny(types)) {
            return table;
        }
        Doubts doubts = table.doubts();
        return table.with(new Searching(new Doubts(doubts.open(), doubts.open(), doubts.sharedLinks())))
                .with(findings(findings.anyone(), Map.of(), findings.withdrawals()));
    }

    private TableErasure linksSkipped(Map<UUID, List<String>> typesByRequest) {
        Set<UUID> skipped = new HashSet<>(commits.skippedLinks());
        typesByRequest.forEach((request, types) -> {
            if (commits.history() == History.TO_DROP
                    && table.scope().declaration().declaresAny(types)
                    && commits.removed().values().stream().anyMatch(shares -> shares.containsKey(request))) {
                skipped.add(request);
            }
        });
        return table.with(new Commits(commits.removed(), commits.latest(), commits.history(), skipped))
                .with(table.awaitsCheck() || table.hasEnded() ? table.state() : new Searching(Doubts.NONE));
    }

    /** A table that was searched late, and raised a doubt, waits for the confirmation. */
    private TableErasure released(Found found) {
        Obstacle foreseen = found.foreseen();
        if (!found.doubts().open().isEmpty()) {
            String reason = "A request in this batch may take other people's rows, and must be confirmed";
            return blocked(
                    new Obstacle(reason, foreseen != null && foreseen.legalHold()), new Searching(found.doubts()));
        }
        TableState next = findings.anyone() ? new Erasing() : UNCHECKED;
        return table.with(foreseen == null ? next : new Blocked(foreseen, next, Instant.EPOCH));
    }

    /** A new answer about a file that the table waits for cuts the wait short. */
    private TableErasure filesAnswered(Set<String> answered) {
        return table.at(Verifying.class)
                        && delays.answersSeen() < answered.size()
                        && table.sweep().awaited().stream().anyMatch(file -> answered.contains(file.id()))
                ? table.with(dueNow()).with(new Delays(delays.failingSince(), delays.batchDelayed(), answered.size()))
                : table;
    }

    /** Doubts and further rounds come from jobs that succeed, and must not be repeated any faster for that. */
    private TableErasure jobSucceeded() {
        boolean advanced =
                !(table.state() instanceof Blocked) && table.doubts().open().isEmpty() && findings.rounds() == 0;
        return advanced ? table.with(failingSince(null)) : table;
    }

    /** One failure is often a race with expiry or a writer, so only the second shows as an obstacle. */
    private TableErasure jobFailed(TableEvent.JobFailed failed) {
        if (table.at(Erasing.class) && failed.tablePurged()) {
            return table.with(UNCHECKED);
        } else if (table.at(Found.class) || table.hasEnded()) {
            return table;
        } else if (delays.failingSince() == null && !failed.lasting()) {
            return table.with(failingSince(now));
        }
        return blocked(new Obstacle(failed.reason(), false), table.state().unblocked());
    }

    private TableErasure schemaFollowed(TableEvent.SchemaFollowed followed) {
        Scope scope = table.scope();
        boolean outdatesCheck =
                table.at(Verifying.class) && !followed.declaration().hasSameColumnsAs(scope.declaration());
        return table.with(new Scope(scope.table(), followed.declaration(), followed.columns()))
                .with(outdatesCheck ? resumingAt(UNCHECKED) : table.state());
    }

    private TableErasure searched(TableEvent.Searched event) {
        SearchResult result = event.result();
        return found(event.doubts(), event.sharedLinks(), event.preview(), event.foreseen())
                .with(new Findings(
                        result.coverage().state(),
                        result.foundAnyone(),
                        Share.byRequest(result.holders()),
                        event.linked(),
                        // What an earlier commit has cost the table stays in the receipt.
                        union(commits.removed().isEmpty() ? List.of() : findings.losses(), result.losses()),
                        findings.withdrawals(),
                        findings.rounds()));
    }

    private TableErasure found(
            Map<UUID, List<ErasureDoubt>> doubts,
            Map<UUID, List<NamedIdentity>> sharedLinks,
            List<AffectedFile> preview,
            @Nullable Obstacle foreseen) {
        require(table.at(Searching.class) || table.at(Found.class));
        return table.with(new Found(new Doubts(table.doubts().ofLinks(), doubts, sharedLinks), preview, foreseen));
    }

    private TableErasure committed(TableEvent.Committed event) {
        require(Erasing.class);
        Map<UUID, Map<UUID, Share>> removed = new HashMap<>(commits.removed());
        removed.put(event.job(), event.removed());
        Instant graceEnds = event.graceEnds();
        Sweep old = table.sweep();
        return table.with(graceEnds == null ? new Erasing() : new WaitingForReaders(graceEnds))
                .with(new Commits(removed, now, History.TO_DROP, commits.skippedLinks()))
                .with(new Sweep(
                        null,
                        old.unfinished(),
                        old.scheduled(),
                        old.awaited(),
                        old.awaitedSince(),
                        old.kept(),
                        old.notes()));
    }

    private TableErasure history(History from, History to) {
        require(table.at(Verifying.class) && commits.history() == from);
        return table.with(new Commits(commits.removed(), commits.latest(), to, commits.skippedLinks()));
    }

    private TableErasure checked(SearchResult result, Instant began) {
        CleanSearch earlier = require(Verifying.class).clean();
        require(commits.history() == History.CLEAN);
        if (result.foundAnyone()) {
            return foundAgain(result);
        }
        SearchResult.Coverage covered = result.coverage();
        if (earlier != null) {
            long files = covered.files() + earlier.coverage().files();
            covered = earlier.coverage().state().equals(covered.state())
                    ? earlier.coverage()
                    : new SearchResult.Coverage(covered.state(), covered.mark(), covered.versions(), files);
        }
        return table.with(resumingAt(new Verifying(new CleanSearch(covered, began), Instant.EPOCH)));
    }

    private TableErasure foundAgain(SearchResult result) {
        Map<UUID, Share> shares = Share.byRequest(result.holders());
        shares.putAll(findings.shares());
        int rounds = findings.rounds() + 1;
        String reason = "The person is still found after " + rounds
                + " rewrites: a writer may keep adding them, or the table's catalog keeps metadata that names them";
        List<String> losses = union(findings.losses(), result.losses());
        return (rounds < MOST_ROUNDS ? table.with(new Erasing()) : blocked(new Obstacle(reason, false), new Erasing()))
                .with(new Findings(
                        findings.tableState(),
                        true,
                        shares,
                        findings.linked(),
                        losses,
                        findings.withdrawals(),
                        rounds));
    }

    private TableErasure verified(boolean purged) {
        CleanSearch clean = require(Verifying.class).clean();
        require(table.sweep().awaited().isEmpty());
        if (purged) {
            return table.with(new Done(null, now));
        }
        require(clean != null && table.deletions().outside().isEmpty());
        return table.with(new Done(Objects.requireNonNull(clean).coverage(), clean.at()));
    }

    private TableErasure postponed(Instant until) {
        return table.with(
                table.at(WaitingForReaders.class)
                        ? new WaitingForReaders(Collections.max(List.of(until, graceEnds())))
                        : new Verifying(require(Verifying.class).clean(), until));
    }

    /** The longer an obstacle has stood, the more seldom it is tested. A writer's commit is looked for all the same. */
    private TableErasure blocked(Obstacle obstacle, TableState resume) {
        Instant since = Objects.requireNonNullElse(delays.failingSince(), now);
        Duration wait = Collections.min(
                List.of(LATEST_RETRY, Duration.between(since, now).dividedBy(4)));
        Instant retryAt = now.plus(Collections.max(List.of(SOONEST_RETRY, wait)));
        if (resume instanceof Verifying verifying && verifying.notBefore().isAfter(Instant.EPOCH)) {
            retryAt = Collections.min(List.of(retryAt, verifying.notBefore()));
        }
        return table.with(new Blocked(obstacle, resume instanceof Verifying ? dueNow() : resume, retryAt))
                .with(failingSince(since));
    }

    private Instant graceEnds() {
        return table.state().unblocked() instanceof WaitingForReaders waiting ? waiting.until() : Instant.EPOCH;
    }

    private Verifying dueNow() {
        return table.state().unblocked() instanceof Verifying verifying
                ? new Verifying(verifying.clean(), Instant.EPOCH)
                : UNCHECKED;
    }

    /** A step that may still end at the same obstacle leaves the table blocked. */
    private TableState resumingAt(TableState state) {
        return table.state() instanceof Blocked old ? new Blocked(old.obstacle(), state, old.retryAt()) : state;
    }

    private Findings findings(
            boolean anyone, Map<UUID, List<NamedIdentity>> linked, List<WithdrawnFindings> withdrawals) {
        return new Findings(
                findings.tableState(),
                anyone,
                findings.shares(),
                linked,
                findings.losses(),
                withdrawals,
                findings.rounds());
    }

    private Delays failingSince(@Nullable Instant since) {
        return new Delays(since, delays.batchDelayed(), delays.answersSeen());
    }

    private static List<String> union(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    private <S extends TableState> S require(Class<S> kind) {
        require(table.at(kind));
        return kind.cast(table.state().unblocked());
    }

    private void require(boolean allowed) {
        if (!allowed) {
            String state = table.state().unblocked().getClass().getSimpleName();
            throw new IllegalStateException("An erasure's job reported a step that is out of order in " + state);
        }
    }
}
