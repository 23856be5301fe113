package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.Cleanable;
import io.dredge.core.cleanup.Cleanups;
import io.dredge.core.cleanup.DeadFiles;
import io.dredge.core.cleanup.Expiry;
import io.dredge.core.cleanup.ExpiryOptions;
import io.dredge.core.cleanup.Folder;
import io.dredge.core.cleanup.History;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.Reachable;
import io.dredge.core.cleanup.Retention;
import io.dredge.core.cleanup.TableFile;
import io.dredge.core.cleanup.UnnamedMetadata;
import io.dredge.core.job.JobTypes;
import io.dredge.core.table.Table;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.JobDefinition;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** Lists the files that only old versions need, commits the versions' removal, and then deletes the files. */
@Component
class ExpireSnapshots implements JobDefinition<Expiry, Void, Void> {
    private final Deleter deleter;
    private final StaleCopies copies;
    private final Clock clock;

    /** @param outside dead files that lie outside the table's folders, and so stay */
    private record Survey(Reachable kept, long outside, List<String> possiblyLost) {}

    ExpireSnapshots(Deleter deleter, StaleCopies copies, Clock clock) {
        this.deleter = deleter;
        this.copies = copies;
        this.clock = clock;
    }

    @Override
    public String type() {
        return JobTypes.EXPIRE_SNAPSHOTS;
    }

    @Override
    public Shapes<Expiry, Void, Void> shapes() {
        return new Shapes<>(Expiry.class, Void.class, Void.class);
    }

    @Override
    public Plan<Expiry, Void> plan(JobContext job) {
        ExpiryOptions options = ExpiryOptions.from(job.options());
        History history = job.table().cleanup().history();
        Expiry expiry = Retention.plan(history, options, clock.instant());
        if (!job.dryRun()) {
            return new Plan<>(expiry, List.of(), Map.of());
        }
        Tally tally = new Tally();
        Survey survey = survey(job.table(), options, expiry, tally::add);
        int kept = history.versions().size() - expiry.versions().size();
        return new Plan<>(expiry, List.of(), report(expiry, kept, survey, tally.report()));
    }

    @Override
    public Map<String, Object> finish(JobContext job, Expiry planned, List<Finished<Void, Void>> none) {
        ExpiryOptions options = ExpiryOptions.from(job.options());
        Table table = job.table();
        table.requireWritable();
        Expiry expiry = planned.confirmedBy(Retention.plan(table.cleanup().history(), options, clock.instant()));
        UUID owner = job.fence().job();
        job.stage("finding dead files");
        Survey survey;
        try (Enlistment list = deleter.enlist(job, owner, Reason.EXPIRED, Duration.ZERO)) {
            survey = survey(table, options, expiry, list::add);
            list.complete();
        }
        if (!expiry.removesNothing()) {
            job.stage("committing");
            job.checkFence();
            table.cleanup().expire(latest -> expiry.confirmedBy(Retention.plan(latest, options, clock.instant())));
        }
        job.stage("deleting");
        Deletions deletions =
                deleter.run(job, owner, Reason.EXPIRED, survey.kept()).orThrow();
        Map<String, Object> files = new LinkedHashMap<>(Tally.report(deletions));
        files.putAll(table.cleanup().settle());
        History after =
                (planned.removesNothing() ? table : job.reload()).cleanup().history();
        return report(achieved(planned, after), after.versions().size(), survey, files);
    }

    private Survey survey(Table table, ExpiryOptions options, Expiry expiry, Consumer<TableFile> action) {
        Cleanups.requireOwnFiles(table);
        Cleanable cleanable = table.cleanup();
        UnnamedMetadata unnamed = cleanable.unnamedMetadata();
        Reachable kept = new Reachable();
        List<String> possiblyLost = List.of();
        if (!options.ignoreUnknownMetadata()) {
            Cleanups.requireKnownCommits(table, unnamed);
            unnamed.walkAwaited(kept);
            possiblyLost = unnamed.possiblyLost();
        }
        unnamed.supersededBefore(clock.instant().minus(options.olderThan())).forEach(action);
        copies.forEach(table, expiry.versions(), action);
        List<Folder> folders = cleanable.layout().folders();
        AtomicLong outside = new AtomicLong();
        DeadFiles.forEach(cleanable, expiry.versions(), kept, file -> {
            if (Folder.holding(folders, Locations.canonical(file.location())).isPresent()) {
                action.accept(file);
            } else {
                outside.incrementAndGet();
            }
        });
        return new Survey(kept, outside.get(), possiblyLost);
    }

    private static Expiry achieved(Expiry planned, History after) {
        Set<String> versions = new HashSet<>(planned.versions());
        after.versions().forEach(version -> versions.remove(version.id()));
        Set<String> refs = new HashSet<>(planned.refs());
        after.refs().forEach(ref -> refs.remove(ref.name()));
        return new Expiry(versions, refs, planned.holds());
    }

    private static Map<String, Object> report(Expiry expiry, int kept, Survey survey, Map<String, Object> files) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("snapshotsExpired", expiry.versions().size());
        report.put("snapshotsKept", kept);
        report.put("refsRemoved", new TreeSet<>(expiry.refs()));
        report.put("heldForWriters", expiry.holds());
        report.put("heldForUnknownMetadata", survey.possiblyLost());
        report.put("filesOutsideTable", survey.outside());
        report.putAll(files);
        return report;
    }
}
