package io.dredge.hudi.compaction;

import static io.dredge.hudi.compaction.HudiGroupPlan.UNSTARTED;

import io.dredge.core.compaction.Compactable;
import io.dredge.hudi.commit.InstantCommitter;
import io.dredge.hudi.commit.InstantRollback;
import io.dredge.hudi.commit.PendingInstants;
import io.dredge.hudi.commit.TableLock;
import io.dredge.hudi.compaction.HudiGroupPlan.Member;
import io.dredge.hudi.files.StagingFolder;
import io.dredge.hudi.state.HudiFileSlice;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.tables.StepJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.jspecify.annotations.Nullable;

/** Puts a job's instants on the timeline, and fits its groups to the table as it is at that moment. */
record HudiCompactionScheduler(TableLock.Hold hold) {

    Compactable.PlannedGroups of(List<HudiGroupPlan> planned) {
        InstantRollback.recover(hold);
        Set<String> adopted = planned.stream()
                .flatMap(HudiGroupPlan::instants)
                .filter(instant -> !instant.isEmpty())
                .distinct()
                .filter(this::adopt)
                .collect(Collectors.toSet());
        HudiTableState table = hold.table();
        boolean mayCompact = new PendingInstants(table).allowsSchedulingCompaction();
        Set<String> claimed = table.plans().claimed();
        List<HudiGroupPlan> groups = planned.stream()
                .map(group -> group.instants().anyMatch(instant -> !instant.isEmpty())
                        ? (group.instants().allMatch(adopted::contains) ? group : group.asStale())
                        : refit(group, claimed, mayCompact))
                .toList();
        List<HudiFileSlice> logged = groups.stream()
                .flatMap(group -> group.members().stream())
                .filter(member -> UNSTARTED.equals(member.compaction()))
                .map(Member::slice)
                .toList();
        InstantCommitter commits = new InstantCommitter(hold);
        String compaction = logged.isEmpty() ? null : commits.startCompaction(logged);
        String replacement =
                groups.stream().anyMatch(group -> UNSTARTED.equals(group.join())) ? commits.startReplacement() : null;
        return new Compactable.PlannedGroups(
                StepJson.write(new HudiGroupPlan.Plan(compaction, replacement)),
                groups.stream()
                        .map(group -> StepJson.write(started(group, compaction, replacement)))
                        .toList());
    }

    private boolean adopt(String instant) {
        PendingInstants pending = new PendingInstants(hold.table());
        Optional<HoodieInstant> plan = hold.table().pending(instant).filter(pending::isUnattended);
        if (plan.isPresent() && plan.get().isInflight() && !pending.isOwn(plan.get())) {
            InstantRollback.rollBack(hold, instant);
        }
        plan.ifPresent(taken -> new StagingFolder(hold.table(), instant).claim());
        return plan.isPresent();
    }

    private HudiGroupPlan refit(HudiGroupPlan group, Set<String> claimed, boolean mayCompact) {
        List<Member> members = new ArrayList<>();
        for (Member member : group.members()) {
            HudiFileSlice now = hold.table().current(member.slice().groupId()).orElse(null);
            if (now == null || claimed.contains(now.groupId()) || (!now.logs().isEmpty() && !mayCompact)) {
                return group.asStale();
            }
            members.add(new Member(now, now.logs().isEmpty() ? null : UNSTARTED, member.joined()));
        }
        boolean counted = group.counted() && members.equals(group.members());
        return new HudiGroupPlan(members, group.join(), group.arrangement(), group.rows(), counted, false);
    }

    private static HudiGroupPlan started(
            HudiGroupPlan group, @Nullable String compaction, @Nullable String replacement) {
        List<Member> members = group.members().stream()
                .map(member -> UNSTARTED.equals(member.compaction())
                        ? new Member(member.slice(), compaction, member.joined())
                        : member)
                .toList();
        String join = UNSTARTED.equals(group.join()) ? replacement : group.join();
        return new HudiGroupPlan(members, join, group.arrangement(), group.rows(), group.counted(), group.stale());
    }
}
