package io.dredge.core.erasure.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.state.TableErasure.NextJob;
import io.dredge.core.erasure.state.TableEvent.CheckBegan;
import io.dredge.core.erasure.state.TableEvent.Checked;
import io.dredge.core.erasure.state.TableEvent.Committed;
import io.dredge.core.erasure.state.TableEvent.HistoryDropped;
import io.dredge.core.erasure.state.TableEvent.HistorySettled;
import io.dredge.core.erasure.state.TableEvent.JobFailed;
import io.dredge.core.erasure.state.TableEvent.JobSucceeded;
import io.dredge.core.erasure.state.TableEvent.Obstructed;
import io.dredge.core.erasure.state.TableEvent.Postponed;
import io.dredge.core.erasure.state.TableEvent.Redeclared;
import io.dredge.core.erasure.state.TableEvent.Released;
import io.dredge.core.erasure.state.TableEvent.Searched;
import io.dredge.core.erasure.state.TableEvent.Undeclared;
import io.dredge.core.erasure.state.TableEvent.Verified;
import io.dredge.core.erasure.state.TableState.Blocked;
import io.dredge.core.erasure.state.TableState.Done;
import io.dredge.core.erasure.state.TableState.Erasing;
import io.dredge.core.erasure.state.TableState.Obstacle;
import io.dredge.core.erasure.state.TableState.Searching;
import io.dredge.core.erasure.state.TableState.Verifying;
import io.dredge.core.erasure.state.TableState.WaitingForReaders;
import io.dredge.core.erasure.state.TableState.Withdrawn;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TableTransitionsTest {
    private static final UUID REQUEST = new UUID(0, 1);
    private static final Set<String> TYPES = Set.of("email");
    private static final PrivacyDeclaration WIDE = declaring("1", "2");
    private static final PrivacyDeclaration NARROW = declaring("1");
    private static final Obstacle HOLD = new Obstacle("It is under a legal hold", true);
    private static final Obstacle REFUSED = new Obstacle("Storage refuses", false);
    private static final JobFailed FAILED = new JobFailed("A file is damaged", false, false);

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private TableErasure table = TableErasure.begin("lake.shop.customers", WIDE);

    @Test
    void aTableGoesFromItsSearchToDoneWithTwoKindsOfJob() {
        assertThat(table.nextJob()).contains(new NextJob(NextJob.Kind.SEARCH, Instant.EPOCH, false));
        after(searched(2));
        assertThat(table.nextJob()).isEmpty();
        after(new Released());
        assertThat(table.nextJob()).contains(new NextJob(NextJob.Kind.ERASE, Instant.EPOCH, false));

        Instant graceEnds = now.plusSeconds(3600);
        after(committed(graceEnds));
        assertThat(table.nextJob()).contains(new NextJob(NextJob.Kind.ERASE, graceEnds, false));
        assertThat(report().waitsUntil()).isEqualTo(graceEnds);
        assertThatIllegalStateException().isThrownBy(() -> after(new CheckBegan()));

        now = graceEnds;
        passCheck();
        assertThat(table.nextJob()).isEmpty();
        assertThat(report())
                .extracting(TableReport::step, TableReport::rowsRemoved, TableReport::checkedAt, TableReport::notErased)
                .containsExactly(TableReport.Step.DONE, 2L, now, List.of());
    }

    @Test
    void aTableWithoutMatchesIsStillChecked() {
        after(searched(0), new Released());

        assertThat(table.state()).isEqualTo(new Verifying(null, Instant.EPOCH));
        assertThatIllegalStateException().isThrownBy(() -> after(new Verified(false)));
    }

    @Test
    void filesAddedDuringTheCheckAreCountedOnce() {
        after(searched(0), new Released(), checked("v1", 0), checked("v1", 0));
        assertThat(report().filesChecked()).isEqualTo(10);

        after(checked("v2", 0));
        assertThat(report().filesChecked()).isEqualTo(20);
    }

    @Test
    void aCommitThatLeftFilesOutIsFollowedByAnother() {
        after(searched(4), new Released(), committed(null), FAILED);
        assertThat(table.state()).isEqualTo(new Erasing());
        assertThat(table.trustsMatches()).isFalse();

        after(committed(now));
        assertThat(report().rowsRemoved()).isEqualTo(4);
    }

    @Test
    void aPersonWhoIsFoundAgainAndAgainBlocksTheTableInTheFourthRound() {
        after(searched(2), new Released());
        for (int round = 1; round <= 4; round++) {
            assertThat(table.state()).isEqualTo(new Erasing());
            after(committed(now), new CheckBegan(), new HistoryDropped(), new HistorySettled(), checked("v", 1));
        }

        assertThat(report().obstacle()).startsWith("The person is still found after 4 rewrites");
        assertThat(report().found().rows()).isEqualTo(2);
    }

    @Test
    void onlyTheSecondFailureBlocksAndRetriesSlowDownToAQuarterOfAnHour() {
        after(FAILED);
        assertThat(ErasureStatus.of(List.of(table))).isEqualTo(ErasureStatus.IN_PROGRESS);

        after(FAILED);
        assertThat(ErasureStatus.of(List.of(table))).isEqualTo(ErasureStatus.BLOCKED);
        assertThat(retryAt()).isEqualTo(now.plusSeconds(2));
        now = now.plusSeconds(400);
        after(FAILED);
        assertThat(retryAt()).isEqualTo(now.plusSeconds(100));
        now = now.plusSeconds(86_400);
        after(FAILED);
        assertThat(retryAt()).isEqualTo(now.plusSeconds(900));

        after(searched(2), new JobSucceeded(), new Released());
        assertThat(table.trustsMatches()).isTrue();
    }

    @Test
    void aFailureDoesNotShortenTheGraceForReaders() {
        Instant graceEnds = now.plusSeconds(3600);
        after(searched(2), new Released(), committed(graceEnds), FAILED, FAILED);

        assertThat(table.state().unblocked()).isEqualTo(new WaitingForReaders(graceEnds));
    }

    @Test
    void whatASearchForeseesBlocksOnlyOnceTheBatchErases() {
        after(new Searched(result("v", 2), Map.of(), Map.of(), Map.of(), List.of(), HOLD));
        assertThat(ErasureStatus.of(List.of(table))).isEqualTo(ErasureStatus.IN_PROGRESS);
        assertThat(report().obstacle()).isEqualTo(HOLD.reason());

        after(new Released());
        assertThat(table.state()).isEqualTo(new Blocked(HOLD, new Erasing(), Instant.EPOCH));
        assertThat(table.nextJob().orElseThrow().afterHolds()).isTrue();
        assertThat(table.trustsMatches()).isFalse();
    }

    @Test
    void aLateDoubtKeepsTheTableSearchingUntilItIsConfirmed() {
        after(doubted(), new Released());
        assertThat(table.at(Searching.class)).isTrue();
        assertThat(report().obstacle()).contains("must be confirmed");

        after(searched(2), new Released());
        assertThat(table.state()).isEqualTo(new Erasing());
    }

    @Test
    void aDoubtAboutLinksOutlastsTheSecondSearch() {
        after(doubted(), new TableEvent.LinksFollowed(TYPES), searched(2));

        assertThat(ConfirmationQuestion.in(List.of(table)).get(REQUEST).sentences())
                .containsExactly("Identity 1 matches too much");
    }

    @Test
    void aWritersCommitIsLookedForHoweverLongTheTableHasBeenBlocked() {
        after(searched(0), new Released(), new Obstructed(REFUSED));
        now = now.plusSeconds(86_400);

        after(new CheckBegan(), new Postponed(now.plusSeconds(30)), new Obstructed(REFUSED));

        assertThat(retryAt()).isEqualTo(now.plusSeconds(30));
    }

    @Test
    void anAnswerAboutAnAwaitedFileEndsTheWaitOnce() {
        TableEvent answered = new TableEvent.FilesAnswered(Set.of("file"));
        after(searched(0), new Released(), swept(true), new Obstructed(REFUSED));
        after(new TableEvent.FilesAnswered(Set.of("another")));
        assertThat(table.state()).isInstanceOf(Blocked.class);

        after(answered);
        assertThat(table.state()).isInstanceOf(Verifying.class);

        after(new Obstructed(REFUSED), answered);
        assertThat(table.state()).isInstanceOf(Blocked.class);
    }

    @Test
    void aWithdrawnDeclarationIsReportedUntilItIsDeclaredAgain() {
        after(searched(2), new Undeclared(true));
        assertThat(table.state()).isEqualTo(new Withdrawn());
        assertThat(report().notErased()).containsExactly(TableReport.WITHDRAWN);

        after(new Redeclared("lake.shop.customers", WIDE, TYPES));
        assertThat(table.at(Searching.class)).isTrue();
        assertThat(report().notErased()).isEmpty();
    }

    @Test
    void aNarrowedDeclarationThatFindsLessIsReported() {
        after(searched(2), new Redeclared("lake.shop.customers", NARROW, TYPES), searched(1));

        assertThat(report().found().rows()).isEqualTo(2);
        assertThat(report().notErased()).containsExactly(TableReport.WITHDRAWN);
    }

    @Test
    void aChangedTableFinishesWithoutItsDeclarationUnlessItHasLeftDredge() {
        after(searched(2), new Released(), committed(now), new Undeclared(true));
        assertThat(table.state()).isEqualTo(new WaitingForReaders(now));

        after(new Undeclared(false));
        assertThat(report().notErased()).containsExactly(TableReport.WITHDRAWN);
    }

    @Test
    void aLinkThatIsSkippedBeforeHistoryIsDroppedIsReported() {
        after(searched(2), new Released(), committed(now));

        after(new TableEvent.LinksSkipped(Map.of(REQUEST, List.of("email"))));

        assertThat(table.state()).isEqualTo(new WaitingForReaders(now));
        assertThat(report().notErased()).singleElement().asString().contains("a shared link was skipped");
    }

    /** Any event may come at any time here. Those that the function refuses are left out, as their job would fail. */
    @Test
    void doneIsReachedOnlyByACleanCheckAfterTheLastCommitAndItsGrace() {
        int finishedAfterCommit = 0;
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            table = TableErasure.begin("t", WIDE);
            boolean clean = false;
            boolean historyOwed = false;
            Instant graceEnds = Instant.EPOCH;
            long removed = 0;
            for (int step = 0; step < 600; step++) {
                now = now.plusSeconds(1);
                TableErasure before = table;
                TableEvent event = anyEvent(random);
                try {
                    after(event);
                } catch (IllegalStateException outOfOrder) {
                    continue;
                }
                String place = "seed " + seed + ", step " + step;
                if (event instanceof Committed commit) {
                    assertThat(before.doubts().open()).as(place).isEmpty();
                    graceEnds = commit.graceEnds() == null ? Instant.EPOCH : commit.graceEnds();
                    removed += 2;
                    clean = false;
                    historyOwed = true;
                } else if (event instanceof Checked checked) {
                    clean = !checked.result().foundAnyone();
                } else if (event instanceof HistorySettled) {
                    historyOwed = false;
                } else if (event instanceof CheckBegan && before.at(WaitingForReaders.class)) {
                    assertThat(now).as(place).isAfterOrEqualTo(graceEnds);
                }
                clean &= table.scope().declaration().equals(before.scope().declaration());
                if (table.state() instanceof Done && !(before.state() instanceof Done)) {
                    assertThat(clean && !historyOwed).as(place).isTrue();
                    assertThat(table.sweep().awaited()).as(place).isEmpty();
                    assertThat(report().rowsRemoved()).as(place).isEqualTo(removed);
                    finishedAfterCommit += removed > 0 ? 1 : 0;
                }
                // No table is left without a job unless it has ended or waits for its batch.
                assertThat(table.nextJob().isEmpty()).isEqualTo(table.hasEnded() || table.at(TableState.Found.class));
                assertThat(table.state().unblocked()).isNotInstanceOf(Blocked.class);
            }
        }
        assertThat(finishedAfterCommit).isGreaterThan(20);
    }

    private TableEvent anyEvent(Random random) {
        PrivacyDeclaration declaration = random.nextInt(8) == 0 ? NARROW : WIDE;
        return switch (random.nextInt(20)) {
            case 0 -> new Redeclared("t", declaration, TYPES);
            case 1 -> random.nextInt(4) == 0 ? new Undeclared(random.nextBoolean()) : new TableEvent.BatchDelayed();
            case 2 -> new TableEvent.LinksFollowed(TYPES);
            case 3 -> new TableEvent.LinksSkipped(Map.of(REQUEST, List.of("email")));
            case 4 -> new TableEvent.FilesAnswered(Set.of("file"));
            case 5 -> random.nextBoolean() ? new JobSucceeded() : new JobFailed("x", random.nextBoolean(), false);
            case 6 -> table.hasEnded() ? new JobSucceeded() : new TableEvent.SchemaFollowed(declaration, List.of());
            case 7 -> random.nextInt(4) == 0 ? doubted() : searched(random.nextInt(4));
            case 8, 9 -> new Released();
            case 10 -> new TableEvent.DoubtRaised();
            case 11, 12 -> committed(random.nextInt(4) == 0 ? null : now.plusSeconds(random.nextInt(20)));
            case 13 -> new CheckBegan();
            case 14 -> new HistoryDropped();
            case 15 -> new HistorySettled();
            case 16 -> swept(random.nextInt(4) == 0);
            case 17 -> checked("v" + random.nextInt(2), random.nextInt(5) / 4);
            case 18 -> new Verified(false);
            default ->
                random.nextBoolean() ? new Postponed(now) : new Obstructed(random.nextBoolean() ? HOLD : REFUSED);
        };
    }

    private void passCheck() {
        after(new CheckBegan(), new HistoryDropped(), new HistorySettled(), checked("v", 0), new Verified(false));
    }

    private void after(TableEvent... events) {
        for (TableEvent event : events) {
            table = TableTransitions.next(table, event, now);
        }
    }

    private TableReport report() {
        return TableReport.of(table, REQUEST);
    }

    private Instant retryAt() {
        return ((Blocked) table.state()).retryAt();
    }

    private Checked checked(String state, long rows) {
        return new Checked(result(state, rows), now);
    }

    private Committed committed(Instant graceEnds) {
        UUID job = new UUID(1, table.commits().removed().size());
        return new Committed(job, Map.of(REQUEST, new Share(2, 2, 1, 100)), graceEnds);
    }

    private static TableEvent swept(boolean awaitsFile) {
        AffectedFile file = new AffectedFile(
                "file", "t", "data/a.parquet", 1, AffectedFile.Kind.UNREFERENCED, true, AffectedFile.Action.WAIT);
        return new TableEvent.Swept(new TableErasure.Sweep(
                null, null, Set.of(), awaitsFile ? List.of(file) : List.of(), null, Map.of(), List.of()));
    }

    private static Searched searched(long rows) {
        return new Searched(result("v", rows), Map.of(), Map.of(), Map.of(), List.of(), null);
    }

    private static Searched doubted() {
        List<ErasureDoubt> doubts = List.of(new ErasureDoubt("key", "share", 0, "Identity 1 matches too much"));
        return new Searched(result("v", 2), Map.of(), Map.of(REQUEST, doubts), Map.of(), List.of(), null);
    }

    private static SearchResult result(String state, long rows) {
        SearchResult.Matches matches = new SearchResult.Matches(100, Map.of(0, rows));
        return new SearchResult(
                new SearchResult.Coverage(state, 1, List.of(state), 10),
                rows == 0 ? List.of() : List.of(new MatchedFile("a.parquet", 100, true, Map.of(REQUEST, rows), "")),
                false,
                matches,
                matches,
                Map.of(),
                Map.of(),
                List.of(),
                null);
    }

    private static PrivacyDeclaration declaring(String... columns) {
        return new PrivacyDeclaration(Map.of("email", List.of(columns)), List.of(), List.of());
    }
}
