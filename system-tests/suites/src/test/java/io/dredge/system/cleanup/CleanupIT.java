package io.dredge.system.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.cleanup.Locations;
import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.Installation;
import io.dredge.harness.LocalTableFiles;
import io.dredge.harness.Shared;
import io.dredge.harness.Spark;
import io.dredge.storage.StoredFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Stock Spark writes the tables, says which files they need, and reads them back. */
class CleanupIT {
    private static final Map<String, Object> EXPIRE_ALL = Map.of("olderThan", "0s", "retainLast", 1);
    private static final String ROWS =
            "select id, element_at(array('a b', 'a/b', '50%', 'a+b:c'), cast(id % 4 as int) + 1) from range";

    private final Installation dredge = Shared.dredge();
    private final Api api = dredge.api();
    private final Spark spark = Shared.spark();
    private final String name = dredge.newNamespace() + ".events";
    private final String table = "lake." + name;

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void afterExpiryOnS3EveryRefReadsAsBeforeAndStorageHoldsOnlyWhatSparkNeeds(int formatVersion) {
        spark.sql(
                "create table %s (id bigint, _group string) partitioned by (_group)"
                        + " tblproperties ('format-version' = %d, 'write.delete.mode' = 'merge-on-read')",
                table, formatVersion);
        spark.sql("insert into %s %s(40)", table, ROWS);
        spark.sql("delete from %s where id in (1, 2)", table);
        spark.sql("alter table %s create tag audit", table);
        spark.sql("insert into %s %s(40, 80)", table, ROWS);
        spark.sql("delete from %s where id in (5, 43)", table);
        spark.sql("delete from %s where _group = '50%%'", table);
        spark.sql("alter table %s create branch dev", table);
        spark.sql("insert overwrite %s %s(100, 104)", table, ROWS);
        Shared.endWriterSessions();
        List<List<String>> before = refs();

        JsonNode planned = api.dryRun(table, "expire-snapshots", EXPIRE_ALL);
        JsonNode result = api.run(table, "expire-snapshots", EXPIRE_ALL);

        assertThat(result.get("snapshotsExpired").asInt()).isEqualTo(3);
        assertThat(result.at("/filesByKind/data").asInt()).isEqualTo(1);
        assertThat(result.get("filesByKind")).isEqualTo(planned.get("filesByKind"));
        assertThat(refs()).isEqualTo(before);
        List<String> needed = spark.column(
                "select file_path from %1$s.all_files union select path from %1$s.all_manifests"
                        + " union select manifest_list from %1$s.snapshots",
                table);
        try (Stream<StoredFile> stored = dredge.storage()
                .list(dredge.catalog().loadTable(TableIdentifier.parse(name)).location())) {
            assertThat(stored.map(StoredFile::location).filter(file -> !file.endsWith(".metadata.json")))
                    .containsExactlyInAnyOrderElementsOf(needed);
        }
    }

    @Test
    void theOrphansAreThoseThatSparkFindsAndOneCallPutsThemBack() {
        String location = "file:" + Checkout.scratch("orphans");
        spark.sql("create table %s (id bigint, _group string) partitioned by (_group) location '%s'", table, location);
        spark.sql("insert into %s %s(40)", table, ROWS);
        spark.sql("call lake.system.compute_table_stats('%s')", name);
        List<String> before = spark.fingerprint(table);
        List<Path> orphans = Stream.of("data/_group=a+b/failed.parquet", "metadata/failed.avro")
                .map(path -> LocalTableFiles.put(location + "/" + path))
                .toList();
        Path hidden = LocalTableFiles.put(location + "/_checkpoints/offsets");
        LocalTableFiles.age(location);
        List<String> bySpark =
                spark.column("call lake.system.remove_orphan_files(table => '%s', dry_run => true)", name);

        JsonNode planned = api.dryRun(table, "remove-orphans", Map.of());
        api.run(table, "remove-orphans", Map.of());

        assertThat(planned.get("locations").valueStream().map(JsonNode::asString))
                .hasSize(2)
                .containsExactlyInAnyOrderElementsOf(
                        bySpark.stream().map(Locations::canonical).toList());
        assertThat(orphans).allSatisfy(orphan -> assertThat(orphan).doesNotExist());
        assertThat(hidden).exists();
        assertThat(spark.fingerprint(table)).isEqualTo(before);
        assertThat(api.get("/tables/" + table + "/trash").get("files").asInt()).isEqualTo(2);
        assertThat(spark.column("call lake.system.remove_orphan_files(table => '%s', dry_run => true)", name))
                .isEmpty();

        api.resultOf(api.post("/tables/" + table + "/trash/restore", Map.of())
                .get("id")
                .asString());
        assertThat(orphans).allSatisfy(orphan -> assertThat(orphan).exists());
    }

    private List<List<String>> refs() {
        return Stream.of("main", "audit", "dev")
                .map(ref -> spark.fingerprint(table + " version as of '" + ref + "'"))
                .toList();
    }
}
