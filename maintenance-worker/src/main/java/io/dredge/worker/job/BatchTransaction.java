package io.dredge.worker.job;

import org.jspecify.annotations.Nullable;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;

/**
 * Joins all that Spring Batch records between the work of two steps into one transaction, where it would commit about
 * ten times. A step {@linkplain #commit commits} before its work and {@linkplain #begin begins} again after it. One
 * thread uses it.
 */
final class BatchTransaction implements AutoCloseable {
    private final JobRepository repository;
    private final PlatformTransactionManager transactions;
    private final Runnable limitIdleTime;
    private @Nullable TransactionStatus open;

    /** @param limitIdleTime keeps a paused worker's locks from holding up the worker that takes its job over */
    BatchTransaction(JobRepository repository, PlatformTransactionManager transactions, Runnable limitIdleTime) {
        this.repository = repository;
        this.transactions = transactions;
        this.limitIdleTime = limitIdleTime;
        begin();
    }

    JobRepository repository() {
        return repository;
    }

    void begin() {
        if (open == null) {
            TransactionStatus begun = transactions.getTransaction(TransactionDefinition.withDefaults());
            try {
                limitIdleTime.run();
            } catch (RuntimeException | Error e) {
                transactions.rollback(begun);
                throw e;
            }
            open = begun;
        }
    }

    void commit() {
        TransactionStatus ending = open;
        open = null;
        if (ending != null) {
            transactions.commit(ending);
        }
    }

    @Override
    public void close() {
        commit();
    }
}
