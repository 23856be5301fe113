package io.dredge.core.scheduling;

import io.dredge.core.job.JobType;
import io.dredge.core.policy.MaintenanceBudget;
import io.dredge.core.scheduling.Decision.State;
import io.dredge.core.units.DataSize;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What is left of the budgets during one pass. A job is checked with its own cost counted, so none overshoots. */
public final class RemainingBudgets {
    public static final Duration PERIOD = Duration.ofDays(1);

    /** A compaction that does not fit takes what is left, if that is at least this part of a day's budget. */
    private static final int SMALLEST_SHARE = 4;

    private final Instant now;
    private final Map<String, TreeMap<Instant, Long>> charges = new HashMap<>();
    private final Map<String, Integer> openJobs = new HashMap<>();
    private final Set<String> reserved = new HashSet<>();

    /** Bytes that were granted under a scope's budget, and count against it for a day from {@code at}. */
    public record Charge(String scope, Instant at, long bytes) {}

    /** @param open for each scheduled job that has not ended, its table's budgets */
    public RemainingBudgets(List<Charge> spent, List<List<MaintenanceBudget>> open, Instant now) {
        this.now = now;
        spent.stream().filter(charge -> charge.at().plus(PERIOD).isAfter(now)).forEach(this::add);
        open.forEach(this::countJob);
    }

    /** Why the budgets hold the job back, if they do. */
    public Optional<Decision> refusal(TableSchedulingState table, MaintenanceNeed need) {
        for (MaintenanceBudget budget : table.policy().budgets()) {
            if (isMetered(budget, need) && isShort(budget, need)) {
                String reason = "The budget of " + budget.scope() + " has " + new DataSize(left(budget)).rounded()
                        + " of " + new DataSize(budget.bytesPerDay()) + " left for the day";
                Instant at = budget.bytesPerDay() == 0
                        ? null
                        : JobEligibility.inWindow(table.policy(), refilled(budget, need));
                return Optional.of(new Decision(need.job(), State.OVER_BUDGET, reason, at));
            }
            if (isMetered(budget, need) && reserved.contains(budget.scope())) {
                return untimed(need, "The budget of " + budget.scope() + " is being saved for a table that is overdue");
            }
            if (openJobs.getOrDefault(budget.scope(), 0) >= budget.concurrentJobs()) {
                return untimed(
                        need,
                        "The budget of " + budget.scope() + " allows " + budget.concurrentJobs() + " jobs at once");
            }
        }
        return Optional.empty();
    }

    /** Keeps cheaper jobs from using up, again and again, the bytes that this one is waiting for. */
    void reserve(TableSchedulingState table, MaintenanceNeed need) {
        table.policy().budgets().stream()
                .filter(budget -> isMetered(budget, need) && isShort(budget, need))
                .forEach(budget -> reserved.add(budget.scope()));
    }

    /** Charges a job that was not refused to each budget that meters it. All charges are for the same bytes. */
    List<Charge> take(TableSchedulingState table, MaintenanceNeed need) {
        List<MaintenanceBudget> budgets = table.policy().budgets();
        countJob(budgets);
        List<MaintenanceBudget> metered =
                budgets.stream().filter(budget -> isMetered(budget, need)).toList();
        long bytes = metered.stream().mapToLong(this::left).reduce(Math.max(1, need.bytes()), Math::min);
        List<Charge> made = metered.stream()
                .map(budget -> new Charge(budget.scope(), now, bytes))
                .toList();
        made.forEach(this::add);
        return made;
    }

    private static boolean isMetered(MaintenanceBudget budget, MaintenanceNeed need) {
        return budget.limitsBytes() && JobType.COMPACT.is(need.job());
    }

    private boolean isShort(MaintenanceBudget budget, MaintenanceNeed need) {
        return left(budget) < least(budget, need);
    }

    private static long least(MaintenanceBudget budget, MaintenanceNeed need) {
        return Math.max(1, Math.min(need.bytes(), budget.bytesPerDay() / SMALLEST_SHARE));
    }

    private long left(MaintenanceBudget budget) {
        return Math.max(0, budget.bytesPerDay() - spent(budget));
    }

    private long spent(MaintenanceBudget budget) {
        return chargesOf(budget.scope()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private Instant refilled(MaintenanceBudget budget, MaintenanceNeed need) {
        long left = budget.bytesPerDay() - spent(budget);
        for (Map.Entry<Instant, Long> charge : chargesOf(budget.scope()).entrySet()) {
            left += charge.getValue();
            if (left >= least(budget, need)) {
                return charge.getKey().plus(PERIOD);
            }
        }
        return now;
    }

    private void add(Charge charge) {
        chargesOf(charge.scope()).merge(charge.at(), charge.bytes(), Long::sum);
    }

    private TreeMap<Instant, Long> chargesOf(String scope) {
        return charges.computeIfAbsent(scope, first -> new TreeMap<>());
    }

    private void countJob(List<MaintenanceBudget> budgets) {
        budgets.forEach(budget -> openJobs.merge(budget.scope(), 1, Integer::sum));
    }

    private static Optional<Decision> untimed(MaintenanceNeed need, String reason) {
        return Optional.of(new Decision(need.job(), State.OVER_BUDGET, reason, null));
    }
}
