package io.dredge.service.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.embedded.Database;
import io.dredge.embedded.SharedServers;
import io.dredge.store.work.PendingWork;
import io.dredge.store.work.WorkKind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.IntStream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class WorkPollerTest {
    private static JdbcClient jdbc;

    private final PendingWork pending = new PendingWork(jdbc);
    private final List<WorkKind> ran = new ArrayList<>();

    @BeforeAll
    static void migrate() {
        Database database = SharedServers.newDatabase();
        Flyway.configure().dataSource(database.dataSource()).load().migrate();
        jdbc = JdbcClient.create(
                new SingleConnectionDataSource(database.url(), database.user(), database.password(), true));
    }

    @Test
    void aTaskRunsAtTheStartWhileItHasWorkOnceMoreAndAfterALongRest() {
        WorkPoller poller = new WorkPoller(pending, Runnable::run);
        EnumSet.allOf(WorkKind.class).forEach(kind -> poller.subscribe(kind, () -> ran.add(kind)));

        assertThat(polls(poller, 3)).containsExactly(WorkKind.values());

        jdbc.sql("insert into erasure_batch (id, immediate, dry_run) values (gen_random_uuid(), true, false)")
                .update();
        assertThat(polls(poller, 2)).containsExactly(WorkKind.ERASURES, WorkKind.ERASURES);

        jdbc.sql("delete from erasure_batch").update();
        assertThat(polls(poller, 3)).containsExactly(WorkKind.ERASURES);
        assertThat(polls(poller, WorkPoller.LONGEST_REST_SECONDS)).containsExactlyInAnyOrder(WorkKind.values());
    }

    @Test
    void aTaskThatHasNotEndedIsNotStartedAgain() {
        List<Runnable> started = new ArrayList<>();
        WorkPoller poller = new WorkPoller(pending, started::add);
        poller.subscribe(WorkKind.JOBS, () -> {});

        polls(poller, WorkPoller.LONGEST_REST_SECONDS + 1);
        assertThat(started).hasSize(1);

        started.get(0).run();
        polls(poller, 1);
        assertThat(started).hasSize(2);
    }

    private List<WorkKind> polls(WorkPoller poller, int count) {
        ran.clear();
        IntStream.range(0, count).forEach(poll -> poller.poll());
        return ran;
    }
}
