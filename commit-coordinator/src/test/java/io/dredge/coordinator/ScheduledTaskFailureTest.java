package io.dredge.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.read.ListAppender;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.TaskScheduler;

class ScheduledTaskFailureTest {
    @Test
    void aFailedTaskRunsAgainAndItsMessageReachesNoLog() throws InterruptedException {
        TaskScheduler scheduler = TestCoordinator.first().bean(TaskScheduler.class);
        Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        root.addAppender(log);
        CountDownLatch runs = new CountDownLatch(2);
        ScheduledFuture<?> task = scheduler.scheduleWithFixedDelay(
                () -> {
                    runs.countDown();
                    if (runs.getCount() > 0) {
                        throw new IllegalStateException("ada@example.com");
                    }
                },
                Duration.ofMillis(1));
        try {
            assertThat(runs.await(1, TimeUnit.MINUTES)).isTrue();
        } finally {
            task.cancel(false);
            root.detachAppender(log);
        }

        assertThat(List.copyOf(log.list).stream()
                        .map(ILoggingEvent::getThrowableProxy)
                        .filter(Objects::nonNull)
                        .map(IThrowableProxy::getMessage))
                .contains(IllegalStateException.class.getName())
                .doesNotContain("ada@example.com");
    }
}
