package io.dredge.api.manifests;

import io.dredge.api.jobs.JobCheck;
import io.dredge.core.job.JobTypes;
import io.dredge.core.job.Options;
import io.dredge.core.manifests.ManifestOptions;
import io.dredge.core.table.Table;
import org.springframework.stereotype.Component;

@Component
class RewriteManifestsCheck implements JobCheck {
    @Override
    public String type() {
        return JobTypes.REWRITE_MANIFESTS;
    }

    @Override
    public void check(Table table, Options options) {
        ManifestOptions.parse(options);
    }
}
