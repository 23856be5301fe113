package io.dredge.system.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.Api;
import io.dredge.harness.Shared;
import io.dredge.harness.Spark;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What pipelines do with Spark, with maintenance between their steps. */
class SparkIT {
    private final Spark spark = Shared.spark();
    private final Api api = Shared.dredge().api();
    private final String table = "lake." + Shared.dredge().newNamespace() + ".events";

    @Test
    void upsertsOverwritesAndTimeTravel() {
        spark.sql(
                "create table %s (id long, day long, state string) using iceberg partitioned by (day)"
                        + " tblproperties ('write.merge.mode'='merge-on-read')",
                table);
        spark.sql("insert into %s select id, id %% 2, 'new' from range(100)", table);
        String first =
                api.get("/tables/" + table + "/versions/current").get("version").asString();
        upsert(90, 110, "paid");
        compact(table);
        upsert(105, 120, "sent");
        spark.sql("insert overwrite %s partition (day = 1) select id, 'fixed' from range(3)", table);
        compact(table);

        assertThat(spark.sql("select state, count(*) from %s group by 1 order by 1", table))
                .containsExactly(
                        List.of("fixed", "3"), List.of("new", "45"), List.of("paid", "8"), List.of("sent", "7"));
        assertThat(spark.number("select count(*) from %s version as of %s where state = 'new'", table, first))
                .isEqualTo(100);

        api.post("/tables/" + table + "/rollback", Map.of("version", first));
        assertThat(spark.number("select count(*) from %s where state = 'new'", table))
                .isEqualTo(100);
    }

    @Test
    void aStreamSeesEachRowOnceAcrossCompactions(@TempDir Path checkpoint) {
        String copy = table + "_copy";
        spark.sql("create table %s (id long) using iceberg", table);
        spark.sql("create table %s (id long) using iceberg", copy);

        for (int first = 0; first < 300; first += 100) {
            spark.sql("insert into %s select id from range(%d, %d, 1, 2)", table, first, first + 100);
            compact(table);
            spark.call("StreamTable", Map.of("from", table, "to", copy, "checkpoint", checkpoint.toString()));
            compact(copy);
            api.run(copy, "expire-snapshots", Map.of("olderThan", "0s", "retainLast", 1));
        }

        assertThat(spark.sql("select count(*), count(distinct id) from %s", copy))
                .containsExactly(List.of("300", "300"));
    }

    @Test
    void whatSparkStagesOnABranchIsPublishedOverRest() {
        spark.sql("create table %s using iceberg as select id from range(10)", table);
        api.put("/tables/" + table + "/refs/audit", Map.of("type", "branch"));
        spark.sql("insert into %s.branch_audit select id from range(10, 15)", table);
        assertThat(spark.number("select count(*) from %s", table)).isEqualTo(10);

        api.post("/tables/" + table + "/refs/main/fast-forward", Map.of("to", "audit"));

        assertThat(spark.number("select count(*) from %s", table)).isEqualTo(15);
    }

    private void upsert(int from, int to, String state) {
        spark.sql(
                "merge into %s t using (select id, id %% 2 day, '%s' state from range(%d, %d)) s on t.id = s.id"
                        + " when matched then update set * when not matched then insert *",
                table, state, from, to);
    }

    private void compact(String id) {
        Shared.endWriterSessions();
        api.run(id, "compact", Map.of("minInputFiles", 2));
    }
}
