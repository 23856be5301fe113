package io.dredge.api.cleanup;

import io.dredge.api.jobs.JobRequestValidator;
import io.dredge.core.cleanup.ExpiryOptions;
import io.dredge.core.cleanup.OrphanOptions;
import io.dredge.core.cleanup.RestoreOptions;
import io.dredge.core.job.JobTypes;
import io.dredge.core.options.JobOptions;
import io.dredge.core.table.CleanupPreconditions;
import io.dredge.core.table.Table;
import java.util.function.BiConsumer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class CleanupJobValidators {
    private record Check(String type, BiConsumer<Table, JobOptions> rule) implements JobRequestValidator {
        @Override
        public void check(Table table, JobOptions options) {
            rule.accept(table, options);
        }
    }

    @Bean
    JobRequestValidator expiryCheck() {
        return new Check(JobTypes.EXPIRE_SNAPSHOTS, (table, options) -> {
            ExpiryOptions.from(options);
            CleanupPreconditions.requireOwnFiles(table);
        });
    }

    @Bean
    JobRequestValidator orphanCheck() {
        return new Check(JobTypes.REMOVE_ORPHANS, (table, options) -> {
            OrphanOptions.from(options);
            CleanupPreconditions.requireOwnFiles(table);
        });
    }

    @Bean
    JobRequestValidator restoreCheck() {
        return new Check(RestoreOptions.JOB_TYPE, (table, options) -> RestoreOptions.from(options));
    }
}
