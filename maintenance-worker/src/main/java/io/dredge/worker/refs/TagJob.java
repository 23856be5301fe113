package io.dredge.worker.refs;

import io.dredge.core.history.Version;
import io.dredge.core.job.JobType;
import io.dredge.core.refs.Ref;
import io.dredge.core.refs.TagOptions;
import io.dredge.core.table.VersionTimeline;
import io.dredge.worker.job.JobContext;
import io.dredge.worker.job.SimpleJob;
import java.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Tags the current version with the time. A policy's schedule runs it. */
@Component
class TagJob implements SimpleJob {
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
        return JobType.TAG.id();
    }

    @Override
    public Map<String, Object> preview(JobContext job) {
        return plan(job).result();
    }

    @Override
    public Map<String, Object> run(JobContext job) {
        Planned plan = job.planOnce(Planned.class, () -> plan(job));
        if (plan.tag() != null) {
            job.table().requireWritable();
            job.table().refs().put(plan.tag());
        }
        return plan.result();
    }

    private Planned plan(JobContext job) {
        if (job.table().version().isEmpty()) {
            return new Planned(null);
        }
        Version current = new VersionTimeline(job.table()).resolve(VersionTimeline.CURRENT);
        return new Planned(TagOptions.from(job.options()).tag(current.version(), current.time(), clock.instant()));
    }
}
