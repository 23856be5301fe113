package io.dredge.worker.job;

import io.dredge.store.job.JobLeases;
import javax.sql.DataSource;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.dao.jdbc.JdbcJobExecutionDao;
import org.springframework.batch.core.repository.dao.jdbc.JdbcJobInstanceDao;
import org.springframework.batch.core.repository.dao.jdbc.JdbcStepExecutionDao;
import org.springframework.batch.core.repository.support.JdbcJobRepositoryFactoryBean;
import org.springframework.stereotype.Component;
import org.springframework.transaction.PlatformTransactionManager;

/** Gives a thread that runs steps a job repository of its own, on the tables of the shared one. */
@Component
final class BatchRepositories {
    private final Factory factory = new Factory();
    private final PlatformTransactionManager transactions;
    private final Runnable limitIdleTime;

    BatchRepositories(
            DataSource dataSource,
            PlatformTransactionManager transactions,
            JobLeases leases,
            WorkerProperties properties)
            throws Exception {
        limitIdleTime = () -> leases.limitIdleTransaction(properties.lease());
        this.transactions = transactions;
        factory.setDataSource(dataSource);
        factory.setDatabaseType("POSTGRES");
        factory.setTransactionManager(transactions);
        factory.afterPropertiesSet();
    }

    /** Begins a transaction on the calling thread. */
    BatchTransaction begin() {
        return new BatchTransaction(factory.newRepository(), transactions, limitIdleTime);
    }

    private static final class Factory extends JdbcJobRepositoryFactoryBean {
        /**
         * Each DAO holds a Java lock while it updates a row. If threads shared one, a thread with an open transaction
         * could wait for that lock while its holder waited for the thread's row, which PostgreSQL would never notice.
         */
        JobRepository newRepository() {
            JdbcJobInstanceDao instances = createJobInstanceDao();
            JdbcJobExecutionDao executions = createJobExecutionDao();
            executions.setJobInstanceDao(instances);
            JdbcStepExecutionDao steps = createStepExecutionDao();
            steps.setJobExecutionDao(executions);
            return new DeduplicatingJobRepository(instances, executions, steps, createExecutionContextDao());
        }
    }
}
