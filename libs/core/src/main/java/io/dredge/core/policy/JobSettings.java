package io.dredge.core.policy;

import io.dredge.core.cleanup.ExpiryOptions;
import io.dredge.core.cleanup.OrphanOptions;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.error.DredgeException;
import io.dredge.core.job.JobTypes;
import io.dredge.core.manifests.ManifestOptions;
import io.dredge.core.options.JobOptions;
import io.dredge.core.refs.TagOptions;
import io.dredge.core.retention.RetentionOptions;
import io.dredge.core.table.Table;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A policy as the jobs read it.
 *
 * @param problems for each job that would refuse its options, why. The defaults stand in for them here.
 */
public record JobSettings(
        CompactionOptions compaction,
        ManifestOptions manifests,
        int minManifestsSaved,
        ExpiryOptions expiry,
        Map<String, String> problems) {

    static JobSettings of(Policy policy) {
        Map<String, String> problems = new TreeMap<>();
        read(policy, JobTypes.REMOVE_ORPHANS, OrphanOptions::from, problems);
        read(policy, PolicyKeys.TAG, TagOptions::from, problems);
        if (policy.isEnabled(PolicyKeys.DROP_OLD_ROWS)) {
            attempt(PolicyKeys.DROP_OLD_ROWS, () -> retention(policy), problems);
        }
        return new JobSettings(
                read(policy, JobTypes.COMPACT, CompactionOptions::parse, problems),
                read(policy, JobTypes.REWRITE_MANIFESTS, ManifestOptions::parse, problems),
                policy.minManifestsSaved(),
                read(policy, JobTypes.EXPIRE_SNAPSHOTS, ExpiryOptions::from, problems),
                problems);
    }

    /** With what only the table can tell: an unknown column, or a job that its format lacks. */
    public static JobSettings of(Policy policy, Table table) {
        JobSettings plain = of(policy);
        Map<String, String> problems = new TreeMap<>(plain.problems);
        attempt(JobTypes.COMPACT, () -> table.compaction().check(plain.compaction), problems);
        if (policy.isEnabled(PolicyKeys.TAG)) {
            attempt(PolicyKeys.TAG, table::refs, problems);
        }
        if (policy.isEnabled(PolicyKeys.DROP_OLD_ROWS)) {
            attempt(
                    PolicyKeys.DROP_OLD_ROWS,
                    () -> table.retention().check(retention(policy).column()),
                    problems);
        }
        CompactionOptions compaction = problems.containsKey(JobTypes.COMPACT)
                ? CompactionOptions.parse(JobOptions.of(Map.of(
                        "targetFileSize", plain.compaction.targetFileSize().toString())))
                : plain.compaction;
        return new JobSettings(compaction, plain.manifests, plain.minManifestsSaved, plain.expiry, problems);
    }

    private static RetentionOptions retention(Policy policy) {
        return RetentionOptions.from(JobOptions.of(policy.options(PolicyKeys.DROP_OLD_ROWS)));
    }

    private static void attempt(String job, Runnable check, Map<String, String> problems) {
        try {
            check.run();
        } catch (DredgeException e) {
            if (e.code().isTransient()) {
                throw e;
            }
            problems.putIfAbsent(job, e.getMessage());
        }
    }

    private static <T> T read(Policy policy, String job, Function<JobOptions, T> parser, Map<String, String> problems) {
        try {
            return parser.apply(new JobOptions(Map.of(), policy.options(job)));
        } catch (DredgeException e) {
            String properties = policy.own().stream()
                    .filter(own -> own.key().startsWith(job + "."))
                    .filter(own -> e.getMessage().contains(own.key().substring(job.length() + 1)))
                    .map(own -> " (from the table property " + own.property() + ")")
                    .findFirst()
                    .orElse("");
            problems.put(job, e.getMessage() + properties);
            return parser.apply(JobOptions.of(Map.of()));
        }
    }
}
