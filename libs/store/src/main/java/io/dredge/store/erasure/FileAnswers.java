package io.dredge.store.erasure;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Whether privacy officers want the files that requests wait for destroyed, or kept. */
@Component
public record FileAnswers(JdbcClient jdbc) {

    public void add(UUID request, String file, boolean destroy) {
        jdbc.sql("insert into erasure_file_answer values (?, ?, ?)"
                        + " on conflict (erasure_id, file_id) do update set destroy = excluded.destroy")
                .params(request, file, destroy)
                .update();
    }

    /** By {@link AffectedFile#id}. An answer holds for the request's whole batch, and where two differ the file stays. */
    public Map<String, Boolean> ofBatch(UUID batch) {
        Map<String, Boolean> answers = new HashMap<>();
        jdbc.sql("select file_id, bool_and(destroy) from erasure_file_answer join erasure on id = erasure_id"
                        + " where batch_id = ? group by file_id")
                .param(batch)
                .query(row -> {
                    answers.put(row.getString(1), row.getBoolean(2));
                });
        return answers;
    }
}
