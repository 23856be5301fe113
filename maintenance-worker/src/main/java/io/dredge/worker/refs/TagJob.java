package io.dredge.worker.refs;

import io.dredge.core.history.Version;
import io.dredge.core.refs.Ref;
import io.dredge.core.refs.TagOptions;
import io.dredge.core.table.VersionTimeline;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.JobDefinition;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Tags the current version with the time. A policy's schedule runs it. */
@Component
class TagJob implements JobDefinition<TagJob.Planned, Void, Void> {
    /** @param tag null if the table has no version yet */
    record Planned(@Nullable Ref tag) {
        Map<String, Object> result() {
            return tag == null ? Map.of() : Map.of("tag", tag.name(), "version", tag.version());
        }
    }

    private final Clock clock;

    TagJob(Clock clock) {
        this.clock = clock;
    }

    @Override
    public String type() {
        return TagOptions.JOB_TYPE;
    }

    @Override
    public Shapes<Planned, Void, Void> shapes() {
        return new Shapes<>(Planned.class, Void.class, Void.class);
    }

    @Override
    public Plan<Planned, Void> plan(JobContext job) {
        Planned planned = new Planned(null);
        if (job.table().version().isPresent()) {
            Version current = new VersionTimeline(job.table()).resolve(VersionTimeline.CURRENT);
            planned =
                    new Planned(TagOptions.from(job.options()).tag(current.version(), current.time(), clock.instant()));
        }
        return new Plan<>(planned, List.of(), planned.result());
    }

    @Override
    public Map<String, Object> finish(JobContext job, Planned plan, List<Finished<Void, Void>> committed) {
        if (plan.tag() != null) {
            job.table().requireWritable();
            job.table().refs().put(plan.tag());
        }
        return plan.result();
    }
}
