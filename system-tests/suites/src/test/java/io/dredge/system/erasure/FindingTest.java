package io.dredge.system.erasure;

import static io.dredge.system.erasure.ErasureFixture.SCHEMA;
import static io.dredge.system.erasure.ErasureFixture.append;
import static io.dredge.system.erasure.ErasureFixture.history;
import static io.dredge.system.erasure.ErasureFixture.ids;
import static io.dredge.system.erasure.ErasureFixture.without;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentityFormat;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.harness.Api.Answer;
import io.dredge.harness.IcebergRows;
import io.dredge.harness.Shared;
import io.dredge.iceberg.IcebergTable;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.storage.ForwardingStorage;
import io.dredge.storage.Storage;
import io.dredge.store.table.TableDirectory;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Wherever and however a table stores the person, they are found. */
class FindingTest {
    private static final PartitionSpec FLAT = PartitionSpec.unpartitioned();

    private final ErasureFixture people = new ErasureFixture();
    private final String person = people.person;

    @Test
    void anAddressMatchesInAnyCaseWithSpacesAndAsADigest() {
        Table table = people.table("t");
        String digest = IdentityFormat.SHA256.apply(person);
        append(table, 1, " " + person.toUpperCase(Locale.ROOT) + " ", digest, "b@example.com", "C@example.com", null);
        List<Map<String, String>> identities = List.of(
                Map.of("type", people.type, "value", person.replace("example", "Example") + " "),
                Map.of("type", people.type, "value", IdentityFormat.MD5.apply("c@example.com"), "format", "md5"));

        String id = people.api
                .post("/erasures", Map.of("identities", identities, "immediate", true))
                .get("id")
                .asString();

        people.erasures.expect(id, "completed");
        assertThat(ids(table)).containsExactly(3L, 5L);
    }

    @Test
    void nestedFieldsAndListsAreFollowedThroughRenamesAndDrops() {
        Schema schema = new Schema(
                required(1, "id", Types.LongType.get()),
                optional(2, "email", Types.StringType.get()),
                optional(3, "contact", Types.StructType.of(optional(5, "email", Types.StringType.get()))),
                optional(4, "cc", Types.ListType.ofOptional(6, Types.StringType.get())));
        Table table = people.undeclared("t", schema, FLAT, Map.of());
        Record contact = GenericRecord.create(table.schema().findType("contact").asStructType())
                .copy("email", person);
        IcebergRows.append(
                table,
                List.of(
                        IcebergRows.of(table, 1L, person), IcebergRows.of(table, 2L, null, contact),
                        IcebergRows.of(table, 3L, null, null, List.of("b@example.com", person)),
                                IcebergRows.of(table, 4L, "b@example.com", null, List.of())));
        people.erasures.declare(people.id("t"), people.type, "email", "contact.email", "cc");
        table.updateSchema()
                .deleteColumn("email")
                .renameColumn("contact", "who")
                .commit();
        table.updateSchema().addColumn("email", Types.LongType.get()).commit();

        assertThat(people.api.get("/tables/" + people.id("t") + "/identities").toString())
                .contains("who.email");
        people.eraseFrom(table);
        assertThat(ids(table)).containsExactly(4L);
    }

    @Test
    void theBloomFilterAndTheOtherColumnsStatisticsForgetThePersonToo() throws IOException {
        Table table = people.table(
                "t",
                SCHEMA,
                FLAT,
                Map.of(
                        "write.parquet.bloom-filter-enabled.column.email",
                        "true",
                        "write.parquet.page-row-limit",
                        "100"));
        List<Record> rows = ErasureFixture.rows(
                table,
                1,
                LongStream.range(0, 1_000)
                        .mapToObj(n -> "p" + n + "@example.com")
                        .toArray(String[]::new));
        rows.set(550, IcebergRows.of(table, 0L, person, people.mark));
        IcebergRows.append(table, rows);

        people.eraseFrom(table);

        table.refresh();
        String location = table.newScan().planFiles().iterator().next().file().location();
        try (ParquetFileReader file =
                ParquetFileReader.open(new LocalInputFile(Path.of(location.substring("file:".length()))))) {
            BloomFilter bloom =
                    file.readBloomFilter(file.getRowGroups().get(0).getColumns().get(1));
            assertThat(bloom.findHash(bloom.hash(Binary.fromString("p7@example.com"))))
                    .isTrue();
            assertThat(bloom.findHash(bloom.hash(Binary.fromString(person)))).isFalse();
        }
    }

    @Test
    void uuidBoundsAndWrongBoundsHideNobody() {
        Schema schema = new Schema(required(1, "id", Types.LongType.get()), optional(2, "key", Types.UUIDType.get()));
        Table table = people.undeclared("t", schema, FLAT, Map.of());
        UUID high = UUID.fromString("f0000000-0000-4000-8000-000000000001");
        IcebergRows.append(
                table,
                List.of(
                        IcebergRows.of(table, 1L, high),
                        IcebergRows.of(table, 2L, UUID.fromString("10000000-0000-4000-8000-000000000002"))));
        DataFile file = IcebergRows.write(table, List.of(IcebergRows.of(table, 77L), IcebergRows.of(table, 3L)));
        var wrong = Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), 3L));
        table.newAppend()
                .appendFile(DataFiles.builder(FLAT)
                        .copy(file)
                        .withMetrics(new Metrics(2L, null, null, null, null, wrong, wrong))
                        .build())
                .commit();
        String number = people.namespace + "_id";
        String key = people.namespace + "_key";
        people.api.put("/tables/" + people.id("t") + "/identities", Map.of(number, List.of("id"), key, List.of("key")));

        people.erasures.erase(key, high.toString().toUpperCase(Locale.ROOT));
        JsonNode search = people.erasures.dryRun(number, "77");
        JsonNode request = people.erasures.erase(number, "77");

        assertThat(search.get("rowsFound").asLong()).as("before the last pass").isZero();
        assertThat(request.get("rowsFound").asLong()).isOne();
        assertThat(ids(table)).containsExactly(2L, 3L);
    }

    @Test
    void aDefaultThatOldFilesDoNotStoreIsFound() {
        Table table = people.undeclared("t", SCHEMA.select("id"), FLAT, Map.of("format-version", "3"));
        IcebergRows.append(table, List.of(IcebergRows.of(table, 1L), IcebergRows.of(table, 2L)));
        table.updateSchema()
                .addColumn("email", Types.StringType.get(), Literal.of(person))
                .commit();
        IcebergRows.append(table, List.of(IcebergRows.of(table, 3L, "b@example.com")));
        people.erasures.declare(people.id("t"), people.type, "email");

        people.eraseFrom(table);

        assertThat(ids(table)).containsExactly(3L);
    }

    @Test
    void aLinkIsFollowedOneStep() {
        String customer = people.namespace + "_customer";
        Table accounts = people.undeclared("accounts", SCHEMA, FLAT, Map.of());
        Table orders = people.undeclared("orders", SCHEMA, FLAT, Map.of());
        append(accounts, 7, person, "b@example.com");
        append(accounts, 7, "shared@example.com");
        append(accounts, 9, "shared@example.com");
        append(orders, 7, "x", "y", "z");
        people.api.put(
                "/tables/" + people.id("accounts") + "/identities",
                Map.of(people.type, List.of("email"), customer, List.of("id")));
        people.api.put(
                "/tables/" + people.id("accounts") + "/identity-links",
                List.of(Map.of("from", people.type, "to", customer), Map.of("from", customer, "to", people.type)));
        people.erasures.declare(people.id("orders"), customer, "id");

        String id = people.erasures.submit(people.type, person);
        people.erasures.expect(id, "blocked");
        people.api.post("/erasures/" + id + "/confirm", Map.of());
        JsonNode request = people.erasures.awaitCompleted(id);

        assertThat(people.traces(accounts)).isEmpty();
        assertThat(request.get("linkedIdentities").asInt()).isEqualTo(1);
        assertThat(ids(accounts)).containsExactly(8L, 9L);
        assertThat(ids(orders)).containsExactly(8L, 9L);
    }

    @Test
    void aTableCanKeepTheRowsAndBlankColumns() throws IOException {
        Table table = people.table("t");
        IcebergRows.append(
                table,
                List.of(
                        IcebergRows.of(table, 1L, person, people.mark),
                        IcebergRows.of(table, 2L, "b@example.com", "B")));
        people.api.put("/tables/" + people.id("t") + "/blanking", Map.of("columns", List.of("name")));
        Map<Long, List<Long>> before = history(table);

        people.eraseFrom(table);

        assertThat(history(table)).containsAllEntriesOf(without(before));
        assertThat(IcebergRows.read(table))
                .containsExactlyInAnyOrder(IcebergRows.of(table, 1L), IcebergRows.of(table, 2L, "b@example.com", "B"));

        Schema email = SCHEMA.select("email");
        table.newRowDelta()
                .addDeletes(HistoryKeptTest.byKey(
                        table, email, 2, List.of(GenericRecord.create(email).copy("email", "b@example.com"))))
                .commit();
        String id = people.erasures.submit(people.type, "b@example.com");
        assertThat(people.erasures.expect(id, "blocked").get("reason").asString())
                .contains("equality deletes");
        people.api.put("/tables/" + people.id("t") + "/blanking", Map.of("columns", List.of()));
        people.erasures.awaitCompleted(id);
        assertThat(ids(table)).containsExactly(1L);
    }

    @Test
    void aDeclarationThatCouldNotBeCarriedOutIsRefused() {
        people.table(
                "t", SCHEMA, PartitionSpec.builderFor(SCHEMA).bucket("email", 4).build(), Map.of());
        String table = "/tables/" + people.id("t");

        Answer unknown = people.api.send("PUT", table + "/identities", Map.of(people.type, List.of("mail")));
        Answer partitioned = people.api.send("PUT", table + "/blanking", Map.of("columns", List.of("name")));

        assertThat(unknown.code()).isEqualTo("unknown_column");
        assertThat(partitioned.detail()).contains("'email' cannot be blanked");
        assertThat(people.api.get(table + "/identities").get(people.type).toString())
                .isEqualTo("[\"email\"]");
    }

    @Test
    void aSearchThatFindsNobodyReadsOnlyFootersAndIdentityColumns() {
        Table table = people.table("t");
        Random random = new Random(1);
        DataFile file = IcebergRows.append(
                table,
                LongStream.range(0, 5_000)
                        .mapToObj(id -> IcebergRows.of(
                                table, id, "p" + id + "@example.com", new BigInteger(2_000, random).toString(36)))
                        .toList());
        var context = Shared.get().standalone().context();
        var ref = context.getBean(TableDirectory.class).require(people.id("t"));
        AtomicLong bytes = new AtomicLong();
        Storage counting = new ForwardingStorage() {
            @Override
            protected Storage target(Operation operation, String location) {
                return people.dredge.storage();
            }

            @Override
            public void read(String location, long offset, byte[] into, int at, int length) {
                bytes.addAndGet(length);
                super.read(location, offset, into, at, length);
            }
        };
        IdentitySearch search = new IdentitySearch(
                new SubjectIdentities(
                        Map.of(UUID.randomUUID(), List.of(Identity.found("email", person))), value -> value),
                new PrivacyDeclaration(Map.of("email", List.of("2")), List.of(), List.of()));

        var findings = new IcebergTable(new IcebergContext(
                        ref, context.getBean(TableBackends.class).open(ref, null), counting))
                .erasure()
                .search(search);

        assertThat(findings.foundAnyone()).isFalse();
        long column = file.columnSizes().get(2);
        assertThat(bytes.get()).isBetween(column, column + (8 << 10)).isLessThan(file.fileSizeInBytes() / 20);
    }
}
