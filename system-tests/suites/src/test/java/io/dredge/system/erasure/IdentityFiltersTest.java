package io.dredge.system.erasure;

import static io.dredge.system.erasure.ErasureFixture.SCHEMA;
import static io.dredge.system.erasure.ErasureFixture.append;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.cleanup.Locations;
import io.dredge.harness.Shared;
import io.dredge.store.erasure.IdentityFilterStore;
import io.dredge.store.table.TableDirectory;
import io.dredge.worker.erasure.IdentityFilterBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

/** Identity filters in a running Dredge: how they are built, used, stated in a receipt and removed. */
class IdentityFiltersTest {
    private final ErasureFixture people = new ErasureFixture();
    private final Table table = people.table(
            "t", SCHEMA, PartitionSpec.unpartitioned(), Map.of(TableProperties.PARQUET_COMPRESSION, "uncompressed"));
    private final UUID key = Shared.database()
            .sql("select key from managed_table where id = ?")
            .param(people.id("t"))
            .query(UUID.class)
            .single();

    @Test
    void theReceiptSaysHowManyFilesWereReadAndHowManyRuledOut() {
        append(table, 0, people.person, "b@example.com");
        // A filter of no values has no false positives, whatever its key.
        for (int file = 1; file <= 8; file++) {
            append(table, 10L * file, new String[] {null});
        }
        build();
        assertThat(filters()).hasSize(9);
        append(table, 100, people.person);

        JsonNode erased = people.eraseFrom(table);

        // The two replacements are new, and five of the other files are the sample.
        assertThat(erased.get("rowsRemoved").asInt()).isEqualTo(2);
        assertThat(readAndRuledOut(erased)).containsExactly(7, 3);
        assertThat(filters()).hasSize(8);

        String id = people.erasures.submit(Map.of("immediate", true, "readAll", true), people.type, people.person);
        assertThat(readAndRuledOut(people.erasures.expect(id, "completed"))).containsExactly(10, 0);

        List<Long> earlier = filters();
        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(SCHEMA)))
                .commit();
        build();
        assertThat(filters()).hasSize(10).doesNotContainAnyElementsOf(earlier);

        people.dredge.catalog().dropTable(TableIdentifier.of(people.namespace, "t"), false);
        build();
        assertThat(filters()).isEmpty();
    }

    @Test
    void aPersonIsErasedFromAFileThatWasOverwrittenBehindItsFilter() throws IOException {
        Path file = pathOf(append(table, 1, "x".repeat(people.person.length() + 8), "b@example.com"));
        Path other = pathOf(append(table, 1, people.person, "b@example.com"));
        build();
        FileTime written = Files.getLastModifiedTime(file);
        Files.setLastModifiedTime(
                Files.write(file, padded(Files.readAllBytes(other), (int) Files.size(file))), written);

        JsonNode erased = people.eraseFrom(table);

        assertThat(erased.get("rowsRemoved").asInt()).isEqualTo(2);
        assertThat(filters()).isEmpty();
    }

    @Test
    void aBuildThatAFinalCheckHasOvertakenAddsNothing() {
        build();
        IdentityFilterStore store = bean(IdentityFilterStore.class);
        IdentityFilterStore.Build running =
                new IdentityFilterStore.Build(bean(TableDirectory.class).require(people.id("t")), 0, 0, Instant.EPOCH);
        assertThat(store.forBuild(running).add(Map.of(1L, new byte[64]))).isTrue();

        people.erase();

        assertThat(store.forBuild(running).add(Map.of(2L, new byte[64]))).isFalse();
        assertThat(filters()).isEmpty();
    }

    @Test
    void aQuietTableWhoseWritersCommitUnseenIsLoadedMoreSeldomAndAPostponedOneNotAtAll() {
        build();
        IdentityFilterStore store = bean(IdentityFilterStore.class);
        bean(TransactionTemplate.class).executeWithoutResult(unseen -> {
            unseen.setRollbackOnly();
            Shared.database()
                    .sql("update managed_table set by_location = true where key = ?")
                    .param(key)
                    .update();

            lastLooked(Duration.ofMinutes(20), Duration.ofHours(2));
            assertThat(store.claimNext()).isEmpty();
            lastLooked(Duration.ofMinutes(20), Duration.ofHours(1));
            assertThat(store.claimNext()).isPresent();
            lastLooked(Duration.ofMinutes(61), Duration.ofHours(20));
            store.postpone(store.claimNext().orElseThrow(), Duration.ofDays(1));
            assertThat(Shared.database()
                            .sql(
                                    "select not_before > now() + interval '23 hours' from identity_filter_build where table_key = ?")
                            .param(key)
                            .query(Boolean.class)
                            .single())
                    .isTrue();
        });
    }

    private void lastLooked(Duration ago, Duration quietByThen) {
        Shared.database()
                .sql("""
                        update identity_filter_build set not_before = now() - ? * interval '1 minute',
                            finished_at = now() - ? * interval '1 minute' where table_key = ?""")
                .params(ago.toMinutes(), ago.plus(quietByThen).toMinutes(), key)
                .update();
    }

    /** Adds unused bytes before a Parquet file's footer. Equally long values need not give equally long checksums. */
    private static byte[] padded(byte[] parquet, int length) {
        int tail = 8 + ByteBuffer.wrap(parquet).order(ByteOrder.LITTLE_ENDIAN).getInt(parquet.length - 8);
        return ByteBuffer.allocate(length)
                .put(parquet, 0, parquet.length - tail)
                .put(length - tail, parquet, parquet.length - tail, tail)
                .array();
    }

    private List<Integer> readAndRuledOut(JsonNode request) {
        JsonNode report = people.api
                .get("/erasures/" + request.get("id").asString() + "/receipt")
                .at("/receipt/tables/0");
        return List.of(
                report.get("filesRead").asInt(), report.get("filesRuledOut").asInt());
    }

    /** Only this table is made due, since the others are those of other tests. */
    private void build() {
        Shared.database().sql("""
                        insert into identity_filter_build (table_key, not_before)
                        select table_key, now() + interval '1 day' from table_identity where table_key <> ?
                        on conflict do nothing""").param(key).update();
        Shared.database()
                .sql("update identity_filter_build set not_before = now() + interval '1 day' * (table_key <> ?)::int")
                .param(key)
                .update();
        bean(IdentityFilterBuilder.class).buildDue();
    }

    private List<Long> filters() {
        return Shared.database()
                .sql("select id from identity_filter where table_key = ?")
                .param(key)
                .query(Long.class)
                .list();
    }

    private static <T> T bean(Class<T> type) {
        return Shared.get().standalone().context().getBean(type);
    }

    private static Path pathOf(DataFile file) {
        return Path.of(Locations.path(Locations.canonical(file.location())));
    }
}
