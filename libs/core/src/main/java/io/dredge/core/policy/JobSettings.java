package io.dredge.core.policy;

import io.dredge.core.cleanup.ExpiryOptions;
import io.dredge.core.cleanup.OrphanOptions;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.error.DredgeException;
import io.dredge.core.job.JobTypes;
import io.dredge.core.job.Options;
import io.dredge.core.manifests.ManifestOptions;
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
        return new JobSettings(
                read(policy, JobTypes.COMPACT, CompactionOptions::parse, problems),
                read(policy, JobTypes.REWRITE_MANIFESTS, ManifestOptions::parse, problems),
                policy.minManifestsSaved(),
                read(policy, JobTypes.EXPIRE_SNAPSHOTS, ExpiryOptions::from, problems),
                problems);
    }

    private static <T> T read(Policy policy, String job, Function<Options, T> parser, Map<String, String> problems) {
        try {
            return parser.apply(new Options(Map.of(), policy.options(job)));
        } catch (DredgeException e) {
            String properties = policy.own().stream()
                    .filter(own -> own.key().startsWith(job + "."))
                    .filter(own -> e.getMessage().contains(own.key().substring(job.length() + 1)))
                    .map(own -> " (from the table property " + own.property() + ")")
                    .findFirst()
                    .orElse("");
            problems.put(job, e.getMessage() + properties);
            return parser.apply(Options.of(Map.of()));
        }
    }
}
