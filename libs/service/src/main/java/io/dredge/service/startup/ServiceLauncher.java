package io.dredge.service.startup;

import io.dredge.service.errors.FailureClassifier;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.event.ApplicationPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.Environment;

/**
 * Starts a service once PostgreSQL answers. It waits before the first bean is made, because Spring ignores a signal to
 * stop until all are. A mistake that waiting cannot cure, such as a wrong password, ends the start.
 */
public final class ServiceLauncher implements ApplicationListener<ApplicationPreparedEvent> {
    private static final Logger LOG = LoggerFactory.getLogger(ServiceLauncher.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int TRIES_BETWEEN_WARNINGS = 30;
    private static final int DEEPEST_CAUSE = 64;

    /** No connection, too many connections, and a server that is starting or stopping. */
    private static final String DOWN = "0800[0136]|53300|57P0[123]";

    private ServiceLauncher() {}

    public static void run(Class<?> service, int defaultPort, String[] args) {
        while (true) {
            try {
                new SpringApplicationBuilder(service)
                        .properties("server.port=" + defaultPort)
                        .listeners(new ServiceLauncher())
                        .run(args);
                return;
            } catch (RuntimeException e) {
                if (!isDatabaseDown(e)) {
                    throw e;
                }
                LOG.warn("PostgreSQL went down during the start, which begins again", FailureClassifier.forLog(e));
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    @Override
    public void onApplicationEvent(ApplicationPreparedEvent event) {
        awaitDatabase(event.getApplicationContext().getEnvironment());
    }

    static void awaitDatabase(Environment settings) {
        String url = settings.getProperty("spring.datasource.url");
        if (url == null || !hasDriver(url)) {
            return;
        }
        for (long tries = 0; ; tries++) {
            try (Connection ignored = DriverManager.getConnection(
                    url,
                    settings.getProperty("spring.datasource.username"),
                    settings.getProperty("spring.datasource.password"))) {
                return;
            } catch (SQLException e) {
                if (!isDatabaseDown(e)) {
                    // The connection pool meets the same failure, and reports it.
                    return;
                }
                if (tries % TRIES_BETWEEN_WARNINGS == 0) {
                    LOG.warn("Waiting for PostgreSQL: {}", e.getMessage());
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    /** JDBC gives a mistyped URL the state of a server that is down, in a message that quotes any password in it. */
    private static boolean hasDriver(String url) {
        try {
            DriverManager.getDriver(url);
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    private static boolean isDatabaseDown(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .anyMatch(cause -> cause instanceof SQLException sql
                        && String.valueOf(sql.getSQLState()).matches(DOWN));
    }
}
