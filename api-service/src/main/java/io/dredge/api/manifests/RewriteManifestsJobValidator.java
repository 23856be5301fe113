package io.dredge.api.manifests;

import io.dredge.api.jobs.JobRequestValidator;
import io.dredge.core.job.JobTypes;
import io.dredge.core.manifests.ManifestOptions;
import io.dredge.core.options.JobOptions;
import io.dredge.core.table.Table;
import org.springframework.stereotype.Component;

@Component
class RewriteManifestsJobValidator implements JobRequestValidator {
    @Override
    public String type() {
        return JobTypes.REWRITE_MANIFESTS;
    }

    @Override
    public void check(Table table, JobOptions options) {
        ManifestOptions.parse(options);
    }
}
