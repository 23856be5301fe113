package io.dredge.worker.erasure;

import io.dredge.core.commit.JobFence;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.Secrets;
import io.dredge.store.erasure.TableProgress;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** A batch's progress in each of its tables. While a row has a job, only that job's running attempt changes it. */
@Component
class TableProgressStore {
    private static final String COLUMNS = "batch_id, table_key, job_id, progress";
    private static final String OF_RUNNING_JOB =
            "job_id = :job and exists (select from job where id = :job and attempt = :attempt and status = 'RUNNING')";

    private final JdbcClient jdbc;
    private final Secrets secrets;

    record Row(UUID batch, UUID table, @Nullable UUID job, TableProgress progress) {
        Row with(@Nullable UUID other) {
            return new Row(batch, table, other, progress);
        }
    }

    /** What a search leaves for the job that erases. */
    record Found(long mark, List<MatchedFile> holders) {}

    TableProgressStore(JdbcClient jdbc, Secrets secrets) {
        this.jdbc = jdbc;
        this.secrets = secrets;
    }

    /** The nearest deadline of the requests in the row's batch. */
    @Nullable
    Instant deadlineOf(Row row) {
        return jdbc.sql("select deadline from erasure where batch_id = ? order by deadline limit 1")
                .param(row.batch())
                .query(Instant.class)
                .optional()
                .orElse(null);
    }

    /**
     * The rows stay as they are until the transaction ends, so a job that is seen to have ended has left its work here.
     */
    List<Row> lock(ErasureBatch batch) {
        return jdbc.sql("select " + COLUMNS + " from erasure_table where batch_id = ? order by table_key for update")
                .param(batch.id())
                .query(this::row)
                .list();
    }

    void store(Row row) {
        jdbc.sql("insert into erasure_table (" + COLUMNS + ") values (?, ?, ?, ?) on conflict (batch_id, table_key)"
                        + " do update set job_id = excluded.job_id, progress = excluded.progress")
                .params(row.batch(), row.table())
                .param(row.job())
                .param(secrets.sealJson(row.progress()))
                .update();
    }

    void forgetFound(Row row) {
        jdbc.sql("update erasure_table set holders = null where batch_id = ? and table_key = ?")
                .params(row.batch(), row.table())
                .update();
    }

    void remove(Row row) {
        jdbc.sql("delete from erasure_table where batch_id = ? and table_key = ?")
                .params(row.batch(), row.table())
                .update();
    }

    Row of(JobFence fence) {
        return jdbc.sql("select " + COLUMNS + " from erasure_table where job_id = ?")
                .param(fence.job())
                .query(this::row)
                .optional()
                .orElseThrow(() -> new DredgeException(ErrorCode.WRONG_STATE, "The erasure no longer needs this job"));
    }

    Optional<Found> found(JobFence fence) {
        return jdbc.sql("select holders from erasure_table where job_id = ? and holders is not null")
                .param(fence.job())
                .query((row, number) -> secrets.openJson(row.getBytes(1), Found.class))
                .optional();
    }

    void save(JobFence fence, TableProgress progress, @Nullable Found found) {
        int saved = jdbc.sql("update erasure_table set progress = :progress, holders = :found where " + OF_RUNNING_JOB)
                .param("progress", secrets.sealJson(progress))
                .param("found", found == null ? null : secrets.sealJson(found))
                .param("job", fence.job())
                .param("attempt", fence.attempt())
                .update();
        if (saved == 0) {
            throw new DredgeException(ErrorCode.FENCED, "The job was taken over");
        }
    }

    private Row row(ResultSet row, int number) throws SQLException {
        return new Row(
                row.getObject(1, UUID.class),
                row.getObject(2, UUID.class),
                row.getObject(3, UUID.class),
                secrets.openJson(row.getBytes(4), TableProgress.class));
    }
}
