package io.dredge.service.errors;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.ErrorCode;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.transaction.TransactionSystemException;

class FailureClassifierTest {
    @Test
    void racesAndOutagesCanBeTriedAgain() {
        assertThat(codeOf(new OptimisticLockingFailureException("stale step")).isTransient())
                .isTrue();
        assertThat(codeOf(new SQLException("shutting down", "57P01")).isTransient())
                .isTrue();
        assertThat(codeOf(new TransactionSystemException(
                        "JDBC rollback failed", new SQLException("Connection is closed"))))
                .isEqualTo(ErrorCode.UNAVAILABLE);
        assertThat(codeOf(new SQLException("no such column", "42703"))).isEqualTo(ErrorCode.INTERNAL);
    }

    @Test
    void theLogGetsNoMessage() {
        Throwable logged = FailureClassifier.forLog(
                new IllegalStateException("a@example.com", new SQLException("b@example.com", "23505")));

        assertThat(logged)
                .hasMessage("java.lang.IllegalStateException")
                .cause()
                .hasMessage("java.sql.SQLException 23505");
    }

    private static ErrorCode codeOf(Exception cause) {
        return FailureClassifier.classify(new RuntimeException(cause)).code();
    }
}
