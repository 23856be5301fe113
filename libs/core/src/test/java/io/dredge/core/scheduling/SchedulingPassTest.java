package io.dredge.core.scheduling;

import static io.dredge.core.health.TestAssessments.MB;
import static io.dredge.core.job.JobType.COMPACT;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.job.JobType;
import io.dredge.core.policy.Policy;
import io.dredge.core.policy.TestPolicies;
import io.dredge.core.scheduling.RemainingBudgets.Charge;
import io.dredge.core.units.DataSize;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SchedulingPassTest {
    private static final Instant NOW = Instant.parse("2025-03-10T12:00:00Z");

    @Test
    void ranksByGainForCostWhichPriorityMultiplies() {
        TableSchedulingState cheap = table(Policy.DEFAULTS, NOW, 100, 10 * MB);
        TableSchedulingState dear = table(Policy.DEFAULTS, NOW, 1_000, 10_000 * MB);
        TableSchedulingState urgent = table(TestPolicies.of(Map.of("priority", 10)), NOW, 1_000, 10_000 * MB);

        assertThat(started(List.of(dear, cheap, urgent), List.of(), 2)).containsExactly(urgent, cheap);
    }

    @Test
    void workThatHasWaitedTooLongGoesFirstWhateverItGains() {
        TableSchedulingState old =
                table(TestPolicies.of(Map.of("priority", 0)), NOW.minus(Duration.ofDays(1)), 1, 10_000 * MB);

        assertThat(started(List.of(table(Policy.DEFAULTS, NOW, 1_000, MB), old), List.of(), 1))
                .containsExactly(old);
    }

    @Test
    void cheapJobsCannotUseUpTheBudgetThatAnOverdueOneWaitsFor() {
        Policy policy = TestPolicies.of(Map.of("budget.bytesPerDay", "100MB"));
        List<Charge> spent = List.of(new Charge("lake", NOW.minusSeconds(60), 90 * MB));
        TableSchedulingState cheap = table(policy, NOW, 100, MB);

        assertThat(started(List.of(cheap, table(policy, NOW, 1, 500 * MB)), spent, 9))
                .containsExactly(cheap);
        assertThat(started(List.of(cheap, table(policy, NOW.minus(Duration.ofDays(2)), 1, 500 * MB)), spent, 9))
                .isEmpty();
    }

    @Test
    void aTableGetsOneJobAtATimeAndCompactionComesFirst() {
        List<MaintenanceNeed> needs = List.of(
                new MaintenanceNeed(JobType.EXPIRE_SNAPSHOTS.id(), NOW, 1_000, 0, Map.of(), null),
                new MaintenanceNeed(COMPACT.id(), NOW, 1, 900 * MB, Map.of(), null));
        TableSchedulingState table =
                new TableSchedulingState(UUID.randomUUID(), Policy.DEFAULTS, needs, "", true, null, Map.of(), null);

        assertThat(pass(List.of(table), List.of(), 9, NOW).starts())
                .extracting(SchedulingPass.Start::job)
                .containsExactly(COMPACT.id());
    }

    @Property(tries = 30, seed = "5")
    void noBudgetIsPassedAndNoTableStarvesBesideOnesThatAlwaysHaveWork(@ForAll long seed) {
        Random random = new Random(seed);
        Policy policy = TestPolicies.of(Map.of("budget", Map.of("bytesPerDay", "1000MB", "concurrentJobs", 2)));
        List<TableSchedulingState> waiting = new ArrayList<>();
        for (int count = 0; count < 6; count++) {
            waiting.add(table(policy, NOW, 1, (1 + random.nextInt(3_000)) * MB));
        }
        List<Charge> spent = new ArrayList<>();
        for (int hour = 0; hour < 10 * 24; hour++) {
            Instant now = NOW.plus(Duration.ofHours(hour));
            List<TableSchedulingState> tables = new ArrayList<>(waiting);
            for (int count = 0; count < 3; count++) {
                tables.add(table(policy, now, 10_000, (1 + random.nextInt(60)) * MB));
            }
            List<SchedulingPass.Start> starts = pass(tables, spent, 9, now).starts();
            for (SchedulingPass.Start start : starts) {
                waiting.remove(start.table());
                spent.addAll(start.charges());
                assertThat(start.options())
                        .containsEntry(
                                "maxBytes", new DataSize(start.charges().get(0).bytes()).toString());
            }
            spent.removeIf(charge -> !charge.at().plus(Duration.ofDays(1)).isAfter(now));
            assertThat(starts).hasSizeLessThanOrEqualTo(2);
            assertThat(spent.stream().mapToLong(Charge::bytes).sum()).isLessThanOrEqualTo(1_000 * MB);
        }
        assertThat(waiting).isEmpty();
    }

    private static TableSchedulingState table(Policy policy, Instant due, long gain, long bytes) {
        return new TableSchedulingState(
                UUID.randomUUID(),
                policy,
                List.of(new MaintenanceNeed(COMPACT.id(), due, gain, bytes, Map.of(), null)),
                "",
                true,
                null,
                Map.of(),
                null);
    }

    private static List<TableSchedulingState> started(
            List<TableSchedulingState> tables, List<Charge> spent, int slots) {
        return pass(tables, spent, slots, NOW).starts().stream()
                .map(SchedulingPass.Start::table)
                .toList();
    }

    private static SchedulingPass pass(List<TableSchedulingState> tables, List<Charge> spent, int slots, Instant now) {
        return SchedulingPass.over(
                tables,
                new JobEligibility(TestPolicies.DAILY, now),
                new RemainingBudgets(spent, List.of(), now),
                slots);
    }
}
