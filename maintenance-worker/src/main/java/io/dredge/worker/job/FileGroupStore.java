package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.Secrets;
import io.dredge.worker.job.JobDefinition.Finished;
import io.dredge.worker.job.JobDefinition.Group;
import io.dredge.worker.job.JobDefinition.Shapes;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.core.simple.JdbcClient.StatementSpec;
import org.springframework.stereotype.Component;

/** A job's file groups. Workers lease them one at a time, so a dead worker's groups come free by themselves. */
@Component
class FileGroupStore {
    private static final String OF_PLAN = "job_id = :job and round = :round";
    private static final String FREE = "status = 'PENDING' and (held_until is null or held_until < now())";

    record Numbered<T>(int number, T value) {}

    /** @param free pending groups that nobody is running */
    record Counts(int pending, int free, int done) {}

    private final JdbcClient jdbc;
    private final JdbcTemplate batches;
    private final Secrets secrets;
    private final WorkerProperties properties;

    FileGroupStore(JdbcClient jdbc, JdbcTemplate batches, Secrets secrets, WorkerProperties properties) {
        this.jdbc = jdbc;
        this.batches = batches;
        this.secrets = secrets;
        this.properties = properties;
    }

    void add(JobRecord job, List<? extends Group<?>> groups) {
        batches.batchUpdate(
                "insert into job_group (job_id, round, number, bytes, work) values (?, ?, ?, ?, ?)",
                IntStream.range(0, groups.size()).boxed().toList(),
                100,
                (insert, number) -> {
                    insert.setObject(1, job.id());
                    insert.setInt(2, job.round());
                    insert.setInt(3, number);
                    insert.setLong(4, groups.get(number).bytes());
                    insert.setBytes(5, secrets.sealJson(groups.get(number).work()));
                });
    }

    <G> Optional<Numbered<G>> claim(JobRecord job, Class<G> type) {
        return sql(
                        job,
                        "update job_group set held_until = now() + make_interval(secs => :lease) where " + OF_PLAN
                                + " and number = (select number from job_group where " + OF_PLAN + " and " + FREE
                                + " order by number limit 1 for update skip locked) returning number, work")
                .param("lease", properties.leaseSeconds())
                .query((row, index) -> new Numbered<>(row.getInt(1), secrets.openJson(row.getBytes(2), type)))
                .optional();
    }

    void renew(JobRecord job, Collection<Integer> numbers) {
        change(job, "held_until = now() + make_interval(secs => :lease)", "PENDING", numbers)
                .param("lease", properties.leaseSeconds())
                .update();
    }

    void release(JobRecord job, int number) {
        change(job, "held_until = null", "PENDING", List.of(number)).update();
    }

    /** Stores a group's output, and says no if another run of the group finished first or the plan is gone. */
    boolean finish(JobRecord job, int number, Object output) {
        return sql(
                                job,
                                "with done as (update job_group set status = 'DONE', output = :output where " + OF_PLAN
                                        + " and number = :number and status = 'PENDING' returning bytes)"
                                        + " update job set groups_done = groups_done + 1,"
                                        + " bytes_done = bytes_done + done.bytes from done where id = :job")
                        .param("number", number)
                        .param("output", secrets.sealJson(output))
                        .update()
                > 0;
    }

    void fail(JobRecord job, int number, DredgeException cause) {
        change(job, "status = 'FAILED', error_code = :code, error = :error", "PENDING", List.of(number))
                .param("code", cause.code().name())
                .param("error", secrets.sealJson(cause.getMessage()))
                .update();
    }

    /** Marks groups in one statement, and replaces their outputs with what their commit made of them. */
    void markCommitted(JobRecord job, List<? extends Numbered<?>> outputs) {
        sql(
                        job,
                        "update job_group set status = 'COMMITTED', output = decode(landed.output, 'hex')"
                                + " from unnest(:numbers::int[], :outputs::text[]) landed (number, output) where "
                                + OF_PLAN + " and status = 'DONE' and job_group.number = landed.number")
                .param("numbers", outputs.stream().map(Numbered::number).toArray(Integer[]::new))
                .param(
                        "outputs",
                        outputs.stream()
                                .map(output -> HexFormat.of().formatHex(secrets.sealJson(output.value())))
                                .toArray(String[]::new))
                .update();
    }

    Counts counts(JobRecord job) {
        return sql(
                        job,
                        "select count(*) filter (where status = 'PENDING'), count(*) filter (where " + FREE
                                + "), count(*) filter (where status = 'DONE') from job_group where " + OF_PLAN)
                .query((row, index) -> new Counts(row.getInt(1), row.getInt(2), row.getInt(3)))
                .single();
    }

    <G, O> List<Numbered<Finished<G, O>>> uncommitted(JobRecord job, Shapes<?, G, O> shapes) {
        return finished(job, "status = 'DONE' and round = :round", shapes);
    }

    /** All that have run under this plan. A job that version 0.1.0 began may have them marked as committed. */
    <G, O> List<Numbered<Finished<G, O>>> finishedInPlan(JobRecord job, Shapes<?, G, O> shapes) {
        return finished(job, "status in ('DONE', 'COMMITTED') and round = :round", shapes);
    }

    /** The groups that were committed, under this plan or an earlier one. */
    <G, O> List<Numbered<Finished<G, O>>> committed(JobRecord job, Shapes<?, G, O> shapes) {
        return finished(job, "status = 'COMMITTED' and round <= :round", shapes);
    }

    List<DredgeException> failures(JobRecord job) {
        return sql(
                        job,
                        "select error_code, error from job_group where status = 'FAILED' and " + OF_PLAN
                                + " order by number")
                .query((row, index) -> new DredgeException(
                        ErrorCode.valueOf(row.getString(1)), secrets.openJson(row.getBytes(2), String.class)))
                .list();
    }

    private <G, O> List<Numbered<Finished<G, O>>> finished(JobRecord job, String condition, Shapes<?, G, O> shapes) {
        return sql(
                        job,
                        "select number, work, output from job_group where job_id = :job and " + condition
                                + " order by round, number")
                .query((row, index) -> new Numbered<>(
                        row.getInt(1),
                        new Finished<>(
                                secrets.openJson(row.getBytes(2), shapes.group()),
                                secrets.openJson(row.getBytes(3), shapes.output()))))
                .list();
    }

    private StatementSpec change(JobRecord job, String changes, String from, Collection<Integer> numbers) {
        return sql(
                        job,
                        "update job_group set " + changes + " where " + OF_PLAN
                                + " and status = :from and number = any (:numbers)")
                .param("from", from)
                .param("numbers", numbers.toArray(Integer[]::new));
    }

    private StatementSpec sql(JobRecord job, String sql) {
        return jdbc.sql(sql).param("job", job.id()).param("round", job.round());
    }
}
