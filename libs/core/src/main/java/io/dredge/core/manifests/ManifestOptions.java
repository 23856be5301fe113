package io.dredge.core.manifests;

import io.dredge.core.options.JobOptions;
import java.util.Map;
import java.util.Set;

/**
 * The options of a {@code rewrite-manifests} job.
 *
 * @param minInputManifests how many small manifests of one kind make a rewrite worth a commit
 */
public record ManifestOptions(int minInputManifests) {
    public static final Set<String> NAMES = Set.of("minInputManifests");
    public static final ManifestOptions DEFAULTS = parse(JobOptions.of(Map.of()));

    public static ManifestOptions parse(JobOptions options) {
        options.allowOnly(NAMES);
        return new ManifestOptions(options.count("minInputManifests", 2).orElse(2));
    }
}
