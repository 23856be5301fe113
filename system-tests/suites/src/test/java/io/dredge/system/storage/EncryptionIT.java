package io.dredge.system.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.table.Format;
import io.dredge.embedded.EmbeddedS3;
import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.Installation;
import io.dredge.harness.ServiceProcess;
import io.dredge.storage.S3Clients;
import io.dredge.storage.StoredFile;
import io.dredge.system.storage.KeyedWriters.KeyedTable;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** Tables whose writers moved from one KMS key to another. Only the in-memory S3 server keeps an object's key. */
class EncryptionIT {
    private static final String BUCKET = "lake";
    private static final String OLD_KEY = "arn:aws:kms:us-east-1:111122223333:key/old";
    private static final String NEW_KEY = "arn:aws:kms:us-east-1:111122223333:key/new";

    private static EmbeddedS3 server;
    private static DredgeProcess process;
    private static Installation dredge;
    private static Api api;
    private static KeyedWriters writers;
    private static S3Client s3;

    /** The KMS keys of the files that a job added, by their paths in the bucket. */
    private record Added(Map<String, String> rows, Map<String, String> metadata) {}

    @BeforeAll
    static void start() {
        Path folder = Checkout.scratch("encryption");
        server = EmbeddedS3.inMemory(folder.resolve("s3"));
        server.start();
        String warehouse = server.createBucket(BUCKET);
        process = new DredgeProcess(
                folder.resolve("data"),
                ServiceProcess.QUICK_JVM,
                "--paused",
                "--warehouse=" + warehouse,
                "--set=dredge.s3.endpoint=" + server.endpoint(),
                "--set=dredge.s3.region=" + server.region(),
                "--set=dredge.s3.access-key-id=" + server.accessKeyId(),
                "--set=dredge.s3.secret-access-key=" + server.secretAccessKey(),
                "--set=dredge.s3.write.storage-class=STANDARD_IA");
        dredge = process.installation();
        api = dredge.api();
        writers = new KeyedWriters(dredge, warehouse);
        s3 = S3Client.builder()
                .endpointOverride(URI.create(server.endpoint()))
                .forcePathStyle(true)
                .region(Region.of(server.region()))
                .credentialsProvider(S3Clients.credentials(dredge.s3()))
                .build();
    }

    @AfterAll
    static void stop() {
        s3.close();
        process.close();
        server.stop();
    }

    @ParameterizedTest
    @EnumSource
    void rowsStayUnderTheirKeyAndMetadataFollowsTheWriters(Format format) {
        KeyedTable table = writers.create(format, OLD_KEY);
        table.append(OLD_KEY, 1L, 7L);
        table.append(NEW_KEY, 2L, 8L);
        table.append(OLD_KEY, 3L);
        table.append(NEW_KEY, 4L);

        Added compacted = added(table, () -> api.run(table.id(), "compact", Map.of("minInputFiles", 2)));
        assertThat(compacted.rows().values()).containsExactlyInAnyOrder(OLD_KEY, NEW_KEY);
        assertThat(compacted.metadata()).isNotEmpty().allSatisfy((file, key) -> {
            // The catalog's own file may follow a writer's change of key up to a minute late.
            assertThat(key).as(file).isIn(file.endsWith(".metadata.json") ? Set.of(OLD_KEY, NEW_KEY) : Set.of(NEW_KEY));
        });

        assertThat(erase(table, 7).rows().values()).containsOnly(OLD_KEY);
        assertThat(erase(table, 8).rows().values()).containsOnly(NEW_KEY);
        assertThat(api.post("/tables/" + table.id() + "/preview", Map.of("columns", List.of("id")))
                        .get("rows"))
                .map(row -> row.get(0).asInt())
                .containsExactlyInAnyOrder(1, 2, 3, 4);
    }

    /** Planning asks only for the keys of the oldest and the newest file, so the rewrite must find this one. */
    @ParameterizedTest
    @EnumSource
    void aFileBetweenOthersKeepsAKeyOfItsOwn(Format format) {
        KeyedTable table = writers.create(format, OLD_KEY);
        table.append(OLD_KEY, 1L);
        table.append(NEW_KEY, 2L);
        table.append(OLD_KEY, 3L);

        Added compacted = added(
                table,
                () -> assertThat(api.run(table.id(), "compact", Map.of("minInputFiles", 2))
                                .get("filesRewritten")
                                .asInt())
                        .isEqualTo(2));

        assertThat(compacted.rows().values()).containsExactly(OLD_KEY);
    }

    @Test
    void aHudiSliceThatOnlyMergesItsLogsKeepsItsKeyBetweenOthers() {
        KeyedTable table = writers.hudi(OLD_KEY, HoodieTableType.MERGE_ON_READ);
        for (int write = 0; write < 2; write++) {
            table.append(OLD_KEY, 1L);
            table.append(NEW_KEY, 2L);
            table.append(OLD_KEY, 3L);
        }

        Added compacted = added(table, () -> api.run(table.id(), "compact", Map.of()));

        assertThat(compacted.rows().values()).containsExactlyInAnyOrder(OLD_KEY, NEW_KEY, OLD_KEY);
    }

    /** Version 1 has the file written again. The others get deletes, which the erasure then moves. */
    @ParameterizedTest
    @CsvSource({"1, parquet", "2, avro", "3, orc"})
    void icebergsDeletesAndRowByRowRewritesKeepTheKeyOfTheirRows(String version, String fileFormat) {
        KeyedTable table = writers.iceberg(Map.of("format-version", version, "write.format.default", fileFormat));
        table.append(OLD_KEY, 8L, 1L, 2L);
        table.append(OLD_KEY, 4L);
        table.append(NEW_KEY, 6L);

        Added trimmed =
                added(table, () -> api.run(table.id(), "drop-old-rows", Map.of("column", "day", "olderThan", "1d")));
        Added erased = erase(table, 8);
        Added compacted = added(table, () -> api.run(table.id(), "compact", Map.of("minInputFiles", 2)));
        Added erasedAgain = erase(table, 4);

        assertThat(List.of(trimmed, erased, compacted, erasedAgain))
                .allSatisfy(added -> assertThat(added.rows().values()).containsOnly(OLD_KEY));
    }

    @Test
    void theIcebergViewOfAnotherFormatHasItsKey() {
        KeyedTable table = writers.create(Format.DELTA, NEW_KEY);
        table.append(NEW_KEY, 1L);

        Added view = added(
                table,
                () -> dredge.catalog()
                        .loadTable(TableIdentifier.parse(table.id().substring("lake.".length()))));

        assertThat(view.metadata().values()).containsOnly(NEW_KEY);
    }

    @Test
    void newFilesHaveTheConfiguredStorageClass() {
        KeyedTable table = writers.iceberg(Map.of());
        table.append(NEW_KEY, 1L, 2L);

        assertThat(erase(table, 1).rows().keySet())
                .map(key -> head(key).storageClassAsString())
                .containsExactly("STANDARD_IA");
    }

    private static Added erase(KeyedTable table, long id) {
        ErasureClient erasures = new ErasureClient(api);
        String type = table.id().split("\\.")[1] + "_email";
        erasures.declare(table.id(), type, "email");
        return added(table, () -> erasures.erase(type, KeyedWriters.address(id)));
    }

    /** Every new or replaced file must have some key. */
    private static Added added(KeyedTable table, Runnable job) {
        Set<StoredFile> before = files(table);
        job.run();
        Added added = new Added(new TreeMap<>(), new TreeMap<>());
        for (StoredFile file : files(table)) {
            if (!before.contains(file)) {
                String key = file.location().substring(("s3://" + BUCKET + "/").length());
                HeadObjectResponse head = head(key);
                assertThat(head.ssekmsKeyId()).as(key).isNotNull();
                boolean metadata = key.matches(".*/(metadata/|[._]).*");
                (metadata ? added.metadata() : added.rows()).put(key, head.ssekmsKeyId());
            }
        }
        return added;
    }

    private static HeadObjectResponse head(String key) {
        return s3.headObject(ask -> ask.bucket(BUCKET).key(key));
    }

    private static Set<StoredFile> files(KeyedTable table) {
        try (Stream<StoredFile> files = dredge.storage().list(table.location())) {
            return files.collect(Collectors.toSet());
        }
    }
}
