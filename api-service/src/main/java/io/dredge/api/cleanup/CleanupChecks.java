package io.dredge.api.cleanup;

import io.dredge.api.jobs.JobCheck;
import io.dredge.core.cleanup.Cleanups;
import io.dredge.core.cleanup.ExpiryOptions;
import io.dredge.core.cleanup.OrphanOptions;
import io.dredge.core.cleanup.RestoreOptions;
import io.dredge.core.job.JobTypes;
import io.dredge.core.job.Options;
import io.dredge.core.table.Table;
import java.util.function.BiConsumer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class CleanupChecks {
    private record Check(String type, BiConsumer<Table, Options> rule) implements JobCheck {
        @Override
        public void check(Table table, Options options) {
            rule.accept(table, options);
        }
    }

    @Bean
    JobCheck expiryCheck() {
        return new Check(JobTypes.EXPIRE_SNAPSHOTS, (table, options) -> {
            ExpiryOptions.from(options);
            Cleanups.requireOwnFiles(table);
        });
    }

    @Bean
    JobCheck orphanCheck() {
        return new Check(JobTypes.REMOVE_ORPHANS, (table, options) -> {
            OrphanOptions.from(options);
            Cleanups.requireOwnFiles(table);
        });
    }

    @Bean
    JobCheck restoreCheck() {
        return new Check(RestoreOptions.JOB_TYPE, (table, options) -> RestoreOptions.from(options));
    }
}
