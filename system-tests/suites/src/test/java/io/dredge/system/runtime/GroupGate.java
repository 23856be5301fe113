package io.dredge.system.runtime;

import static org.awaitility.Awaitility.await;

import io.dredge.embedded.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Holds a job in mid-flight: until it is closed, PostgreSQL records no more than a number of finished file groups. */
final class GroupGate implements AutoCloseable {
    private static final int LOCK = 4711;

    private final Connection connection;
    private final JdbcClient jdbc;

    GroupGate(Database database, int groups) throws SQLException {
        connection = database.dataSource().getConnection();
        jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
        jdbc.sql("select pg_advisory_lock(" + LOCK + ")").query().listOfRows();
        jdbc.sql("""
                create or replace function gate() returns trigger language plpgsql as $$ begin
                    if (select count(*) from job_group where job_id = new.job_id and status <> 'PENDING') >= %d then
                        perform pg_advisory_xact_lock_shared(%d);
                    end if;
                    return new;
                end $$;
                create or replace trigger gate before update on job_group
                for each row when (new.status = 'DONE') execute function gate()""".formatted(groups, LOCK)).update();
    }

    void awaitHeld(int workers) {
        await("a worker to reach the gate")
                .atMost(Duration.ofMinutes(3))
                .until(() -> jdbc.sql("select count(*) >= ? from pg_locks where objid = " + LOCK + " and not granted")
                        .param(workers)
                        .query(Boolean.class)
                        .single());
    }

    /** PostgreSQL would still record the group of a killed worker, whose statement waits at the gate. */
    void turnAway(String applicationName) {
        jdbc.sql("select pg_terminate_backend(pid, 5000) from pg_stat_activity where application_name = ?")
                .param(applicationName)
                .query()
                .listOfRows();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
