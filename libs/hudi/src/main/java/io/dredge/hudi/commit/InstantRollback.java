package io.dredge.hudi.commit;

import io.dredge.hudi.files.StagingFolder;
import io.dredge.hudi.state.HudiTableState;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.hudi.table.action.rollback.RollbackUtils;

/** Rolls back instants through Hudi's client, which also takes them out of the metadata table. */
public final class InstantRollback {
    private InstantRollback() {}

    /** Clears away failed writes and whatever an earlier job left. Says how many instants it rolled back. */
    public static int recover(TableLock.Hold hold) {
        PendingInstants pending = new PendingInstants(hold.table());
        NavigableSet<String> failed = new TreeSet<>();
        Stream.concat(pending.failedWrites().stream(), pending.ownWrites().stream())
                .forEach(write -> failed.add(write.requestedTime()));
        for (HoodieInstant rollback :
                hold.table().timeline().filterPendingRollbackTimeline().getInstants()) {
            if (pending.isSilent(rollback)) {
                failed.add(targetOf(hold.table(), rollback));
            }
        }
        failed.descendingSet().forEach(instant -> rollBack(hold, instant));
        HudiTableState table = hold.table();
        StagingFolder.instants(table).stream()
                .filter(instant -> table.pending(instant).isEmpty())
                .forEach(instant -> new StagingFolder(table, instant).clear());
        return failed.size();
    }

    /** A compaction goes back to being a plan, since writers have built on it. Anything else leaves the timeline. */
    public static void rollBack(TableLock.Hold hold, String instant) {
        HudiTableState table = hold.table();
        Optional<HoodieInstant> target = table.pending(instant);
        Optional<HoodieInstant> begun = begun(table, instant);
        if (target.isEmpty() && begun.isEmpty()) {
            return;
        }
        hold.confirm();
        boolean staysPlanned = table.plans().compactions().containsKey(instant)
                || table.plans().clusterings().containsKey(instant);
        String time = begun.map(HoodieInstant::requestedTime).orElseGet(hold::newInstant);
        HoodieInstant subject = target.orElseGet(() -> table.meta()
                .createNewInstant(HoodieInstant.State.INFLIGHT, table.meta().getCommitActionType(), instant));
        table.run(() -> {
            HoodieJavaTable<?> client = WriteClientFactory.table(table, Map.of());
            if (begun.isEmpty()) {
                client.scheduleRollback(client.getContext(), time, subject, false, true, false);
            }
            client.rollback(client.getContext(), time, subject, target.isPresent() && !staysPlanned, true);
            if (staysPlanned && subject.isInflight()) {
                client.getActiveTimeline().revertInstantFromInflightToRequested(subject);
            }
        });
        if (!staysPlanned) {
            new StagingFolder(table, instant).clear();
        }
        hold.refresh();
    }

    /**
     * Nobody sends an instant's heartbeat between a job's steps, so a writer may have taken it for a failed write. That
     * rollback would go on whether or not the instant has completed meanwhile.
     */
    public static void finishIfBegun(TableLock.Hold hold, String instant) {
        if (hold.table().pending(instant).isPresent()
                && begun(hold.table(), instant).isPresent()) {
            rollBack(hold, instant);
        }
    }

    private static Optional<HoodieInstant> begun(HudiTableState table, String instant) {
        return table.timeline()
                .filterPendingRollbackTimeline()
                .getInstantsAsStream()
                .filter(rollback -> targetOf(table, rollback).equals(instant))
                .findFirst();
    }

    private static String targetOf(HudiTableState table, HoodieInstant rollback) {
        return table.call(() -> RollbackUtils.getRollbackPlan(table.meta(), rollback))
                .getInstantToRollback()
                .getCommitTime();
    }
}
