package io.dredge.worker.job;

import io.dredge.store.job.WorkerRegistry;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.support.KeepAliveLockProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;

/** Sweeps run on one worker at a time. A lock is renewed while its sweep runs, and lapses soon after a crash. */
@Configuration(proxyBeanMethods = false)
@EnableSchedulerLock(defaultLockAtMostFor = "30s")
class SweepLocks {
    @Bean
    LockProvider lockProvider(DataSource dataSource, WorkerRegistry workers) {
        JdbcTemplateLockProvider locks = new JdbcTemplateLockProvider(JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(new JdbcTemplate(dataSource))
                // The default is the host name, with which a paused process would free its neighbour's lock.
                .withLockedByValue(workers.self().toString())
                .usingDbTime()
                .build());
        return new KeepAliveLockProvider(
                locks, Executors.newSingleThreadScheduledExecutor(WorkerThreads.named("lock")));
    }
}
