package io.dredge.core.scheduling;

import static io.dredge.core.job.JobType.COMPACT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.dredge.core.health.HealthAssessment;
import io.dredge.core.health.TestAssessments;
import io.dredge.core.job.JobType;
import io.dredge.core.policy.Policy;
import io.dredge.core.policy.TestPolicies;
import io.dredge.core.scheduling.Decision.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobEligibilityTest {
    /** A Monday. */
    private static final Instant NOW = Instant.parse("2025-03-10T12:00:00Z");

    private static final MaintenanceNeed DUE =
            new MaintenanceNeed(COMPACT.id(), NOW.minusSeconds(600), 10, 100, Map.of(), null);

    @Test
    void aWrittenPartitionCoolsUnlessItPassesTheLimit() {
        assertThat(decide(Map.of(), needOf(49, List.of(NOW)), null))
                .extracting(Decision::state, Decision::at)
                .containsExactly(State.COOLING, NOW.plusSeconds(30));
        assertThat(decide(Map.of(), needOf(50, List.of(NOW)), null).state()).isEqualTo(State.READY);
    }

    @Test
    void aStreamHasNotCooledUntilItMissesThreeBeats() {
        List<Instant> everyFiveMinutes = IntStream.range(0, 6)
                .mapToObj(beat -> NOW.minusSeconds(300L * beat))
                .toList();

        assertThat(decide(Map.of(), needOf(6, everyFiveMinutes), null).at()).isEqualTo(NOW.plusSeconds(900));
    }

    @Test
    void waitsForTheWindowInThePolicysZone() {
        Decision decision =
                decide(Map.of("windows", List.of("Sun", "01:00-05:00"), "timeZone", "America/New_York"), DUE, null);

        assertThat(decision.state()).isEqualTo(State.OUTSIDE_WINDOW);
        assertThat(decision.at()).isEqualTo("2025-03-11T05:00:00Z");
    }

    @Test
    void aCronFiresOnceAndAMissedFiringIsMadeUpFor() {
        Map<String, ?> nightly = Map.of("compact.cron", "0 2 * * *", "timeZone", "Asia/Tokyo");
        MaintenanceNeed old = new MaintenanceNeed(COMPACT.id(), NOW.minus(Duration.ofDays(3)), 10, 100, Map.of(), null);

        assertThat(decide(nightly, DUE, null).at()).isEqualTo("2025-03-10T17:00:00Z");
        assertThat(decide(nightly, old, null).state()).isEqualTo(State.READY);
        assertThat(decide(nightly, old, ended("other", false, 0)).at()).isEqualTo("2025-03-10T17:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"1, PT1M", "2, PT4M", "3, PT16M", "7, PT24H", "1000, PT24H"})
    void backsOffLongerWithEachFailure(int failures, Duration wait) {
        assertThat(decide(Map.of(), DUE, ended("", false, failures)))
                .extracting(Decision::state, Decision::at)
                .containsExactly(State.BACKING_OFF, NOW.plus(wait));
    }

    @Test
    void aCancelledJobIsNotStartedAgainAtOnce() {
        assertThat(decide(Map.of(), DUE, ended("", true, 0)).at()).isEqualTo(NOW.plusSeconds(3_600));
    }

    @Test
    void workThatAJobLeftAsItWasIsNotTriedAgain() {
        assertThat(decide(Map.of("compact.every", "0s"), DUE, ended("basis:10:100", false, 0))
                        .state())
                .isEqualTo(State.NOTHING_TO_DO);
        assertThat(decide(Map.of("compact.every", "0s"), DUE, ended("earlier:10:100", false, 0))
                        .state())
                .isEqualTo(State.READY);
    }

    @Test
    void workThatWasTooLargeWaitsADayUnlessTheTableHasChanged() {
        BiFunction<String, Integer, State> after = (attempted, hours) -> {
            Instant ended = NOW.minus(Duration.ofHours(hours));
            return decide(
                            Map.of(),
                            DUE,
                            new ScheduledRun(UUID.randomUUID(), ended, attempted, ended, false, 1, "too_large"))
                    .state();
        };

        assertThat(after.apply("basis:10:100", 23)).isEqualTo(State.BACKING_OFF);
        assertThat(after.apply("basis:10:100", 25)).isEqualTo(State.READY);
        assertThat(after.apply("earlier:10:100", 1)).isEqualTo(State.READY);
    }

    @Test
    void aTableThatMayNotBeChangedGetsNoJob() {
        HealthAssessment assessment = TestAssessments.of(
                List.of(TestAssessments.partition("p", Instant.EPOCH, 9, 1)), List.of(), Policy.DEFAULTS, NOW);

        assertThat(new MaintenanceNeedCalculator(assessment, Policy.DEFAULTS).all(NOW, "it is encrypted", null))
                .extracting(MaintenanceNeed::blocked)
                .containsOnly("it is encrypted");
        assertThat(new MaintenanceNeedCalculator(assessment, Policy.DEFAULTS).all(NOW, null, "it shares files"))
                .extracting(MaintenanceNeed::job, MaintenanceNeed::blocked)
                .containsExactly(tuple(COMPACT.id(), null), tuple(JobType.REMOVE_ORPHANS.id(), "it shares files"));
        assertThat(decide(Map.of(), DUE.blockedBy("it is encrypted"), null).state())
                .isEqualTo(State.BLOCKED);
    }

    private static MaintenanceNeed needOf(int files, List<Instant> writes) {
        HealthAssessment assessment = TestAssessments.of(
                List.of(TestAssessments.partition("p", NOW, files, 1_000)), writes, Policy.DEFAULTS, NOW);
        return new MaintenanceNeedCalculator(assessment, Policy.DEFAULTS)
                .all(NOW, null, null)
                .get(0);
    }

    private static ScheduledRun ended(String attempted, boolean cancelled, int failures) {
        return new ScheduledRun(UUID.randomUUID(), NOW, attempted, NOW, cancelled, failures, null);
    }

    private static Decision decide(Map<String, ?> policy, MaintenanceNeed need, @Nullable ScheduledRun run) {
        TableSchedulingState table = new TableSchedulingState(
                UUID.randomUUID(),
                TestPolicies.of(policy),
                List.of(need),
                "basis",
                true,
                null,
                run == null ? Map.of() : Map.of(COMPACT.id(), run),
                null);
        return new JobEligibility(TestPolicies.DAILY, NOW).decide(table, COMPACT.id());
    }
}
