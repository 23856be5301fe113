package io.dredge.worker.erasure;

import io.dredge.store.Secrets;
import io.dredge.worker.erasure.TableProgressStore.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Takes people out of the options, results and errors of every table's jobs, and leaves the rest of them. */
@Component
record JobRecordScrubber(JdbcClient jdbc, Secrets secrets) {
    private static final List<String> COLUMNS = List.of("options", "result", "error");
    private static final int JOBS_AT_ONCE = 1_000;

    private record Job(UUID id, UUID table, Map<String, byte[]> encrypted) {}

    /** Returns a job that names someone and still needs its options, if there is one. Nothing is changed then. */
    Optional<UUID> remove(BatchSubjects people, List<Row> searched) {
        Set<String> names = new HashSet<>(people.subjects().types());
        searched.forEach(row -> row.progress().columns.forEach(column -> names.add(column.toLowerCase(Locale.ROOT))));
        SubjectTextMatcher text = new SubjectTextMatcher(people.subjects());
        Masker elsewhere = new Masker(text, names, false);
        Optional<UUID> unfinished = jdbc
                .sql("""
                        select id, options from job
                        where finished_at is null and origin <> 'ERASURE' and options is not null
                        union all select id, options from job_request r where not exists (select from job where id = r.id)
                        order by id""")
                .query((row, number) ->
                        Map.entry(row.getObject(1, UUID.class), secrets.openJson(row.getBytes(2), Object.class)))
                .list()
                .stream()
                .filter(job -> !job.getValue().equals(elsewhere.mask("", job.getValue())))
                .map(Map.Entry::getKey)
                .findFirst();
        if (unfinished.isPresent()) {
            return unfinished;
        }
        Set<UUID> tables = searched.stream().map(Row::table).collect(Collectors.toSet());
        for (List<Job> jobs = after(new UUID(0, 0));
                !jobs.isEmpty();
                jobs = after(jobs.get(jobs.size() - 1).id())) {
            jobs.forEach(job -> mask(job, new Masker(text, names, tables.contains(job.table()))));
        }
        return Optional.empty();
    }

    private List<Job> after(UUID id) {
        return jdbc.sql("select id, table_key, options, result, error from job"
                        + " where id > ? and finished_at is not null and origin <> 'ERASURE' order by id limit ?")
                .params(id, JOBS_AT_ONCE)
                .query((row, number) -> {
                    Map<String, byte[]> encrypted = new HashMap<>();
                    for (String column : COLUMNS) {
                        encrypted.put(column, row.getBytes(column));
                    }
                    encrypted.values().removeIf(Objects::isNull);
                    return new Job(row.getObject("id", UUID.class), row.getObject("table_key", UUID.class), encrypted);
                })
                .list();
    }

    private void mask(Job job, Masker masker) {
        job.encrypted().forEach((column, encrypted) -> {
            Object stored = secrets.openJson(encrypted, Object.class);
            Object masked = masker.mask("", stored);
            if (masked != null && !masked.equals(stored)) {
                jdbc.sql("update job set " + column + " = ? where id = ?")
                        .params(secrets.sealJson(masked), job.id())
                        .update();
            }
        });
    }

    /**
     * A bare number is an identifier only beside the name of an identity column or type, or in a partition or path of a
     * table that was searched. Elsewhere it is a count.
     */
    private record Masker(SubjectTextMatcher people, Set<String> names, boolean searchedTable) {
        @Nullable
        Object mask(String key, @Nullable Object value) {
            if (value instanceof Map<?, ?> fields) {
                Map<String, @Nullable Object> masked = new LinkedHashMap<>();
                fields.forEach((name, field) -> masked.put(
                        isSomeone(key, name.toString()) ? SubjectTextMatcher.MASK + masked.size() : name.toString(),
                        mask(name.toString(), field)));
                return masked;
            }
            if (value instanceof List<?> items) {
                List<@Nullable Object> masked = new ArrayList<>();
                items.forEach(item -> masked.add(mask(key, item)));
                return masked;
            }
            boolean masked = value instanceof String text
                    ? isSomeone(key, text)
                    : value instanceof Number && names.contains(key) && people.possiblyIn(value.toString());
            return masked ? SubjectTextMatcher.MASK : value;
        }

        private boolean isSomeone(String key, String text) {
            String context = (key + " " + text).toLowerCase(Locale.ROOT);
            boolean telling = (searchedTable && (context.contains("/") || key.startsWith("partition")))
                    || List.of(context.split("[^\\p{L}\\p{N}_.]+", -1)).stream().anyMatch(names::contains);
            return people.distinctlyIn(text) || (telling && people.possiblyIn(text));
        }
    }
}
