package io.dredge.hudi;

import static io.dredge.hudi.TestTable.address;
import static io.dredge.hudi.TestTable.people;
import static org.apache.hudi.common.model.HoodieTableType.COPY_ON_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.FollowedDeclaration;
import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.ReplacementFile;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.hudi.TestTable.Person;
import io.dredge.hudi.files.RowSelection;
import io.dredge.hudi.files.ScratchFolder;
import io.dredge.hudi.files.SliceRewriter;
import io.dredge.hudi.state.HudiFileSlice;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.rewrite.erasure.ColumnSearch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieTableType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Hudi knows a column by its name, so a declaration must notice when the name leaves the schema or comes back. */
class ErasureAfterSchemaChangeTest {
    @TempDir
    Path folder;

    private TestTable table;
    private PrivacyDeclaration declared =
            new PrivacyDeclaration(Map.of("email", List.of("email")), List.of(), List.of());

    @BeforeEach
    void declare() {
        table = new TestTable(folder, COPY_ON_WRITE);
        table.upsert(people(0, 1, 1, "first"));
        declared = followed().declaration();
    }

    @Test
    void aColumnThatIsDroppedAndAddedAgainIsSearchedInOldAndNewFiles() {
        insert(1, Map.of());
        assertThat(followed().doubts()).isEmpty();
        assertThat(holders()).isOne();

        insert(2, Map.of("Email", address(0)));
        assertThat(followed().doubts()).isEmpty();
        assertThat(holders()).isEqualTo(2);
    }

    @Test
    void aColumnThatIsReplacedByOneOfAnotherNameBlocks() {
        insert(1, Map.of("contact", address(0)));

        assertThat(followed().obstacle(List.of("email")))
                .hasValueSatisfying(reason -> assertThat(reason).contains("contact"));
    }

    @ParameterizedTest
    @EnumSource(HoodieTableType.class)
    void theRowsThatADroppedColumnShowsToBeThePersonsAreRemoved(HoodieTableType type, @TempDir Path other) {
        table = new TestTable(other, type);
        table.upsert(List.of(person(0, 0, 1), person(1, 1, 1), person(2, 0, 1), person(3, 3, 1), person(4, 4, 1)));
        table.upsert(List.of(person(2, 2, 2), person(3, 0, 2)));
        insert(5, Map.of());
        IdentitySearch search = search();
        Erasable erasable = table.load().erasure();
        SearchResult found = erasable.search(search);
        List<ReplacementFile> replacements = erasable.start(search, found.holders()).stream()
                .map(holder -> erasable.rewrite(search, holder))
                .toList();

        table.load().erasure().commit(search, found.coverage().mark(), replacements, files -> {});

        HudiTableState state = table.state();
        List<String> keys = new CopyOnWriteArrayList<>();
        try (ScratchFolder scratch = ScratchFolder.open(state)) {
            for (HudiFileSlice slice : state.currentSlices()) {
                if (slice.partition().equals("eu")) {
                    RowSelection rows = SliceRewriter.run(
                            state, scratch.workspace(), rewriter -> rewriter.inOneFile(rewriter.read(slice)));
                    new ColumnSearch(rows.file(), RowSelection.KEY)
                            .forEachValue(row -> true, (key, row) -> keys.add(key));
                }
            }
        }
        assertThat(keys).containsExactlyInAnyOrder("1", "2", "4");
    }

    private static Person person(int id, int owner, long ts) {
        return new Person(id, address(owner), ts, "name", "eu");
    }

    private FollowedDeclaration followed() {
        return new FollowedDeclaration(declared, table.load().erasure().columns());
    }

    private int holders() {
        return table.load().erasure().search(search()).holders().size();
    }

    private IdentitySearch search() {
        SubjectIdentities subjects = new SubjectIdentities(
                Map.of(UUID.randomUUID(), List.of(Identity.parse("email", address(0), null))), same -> same);
        return new IdentitySearch(subjects, followed().declaration());
    }

    /** Writes one row under a schema that has these text columns in place of the address and the name. */
    private void insert(int id, Map<String, String> texts) {
        SchemaBuilder.FieldAssembler<Schema> fields = SchemaBuilder.record("person")
                .fields()
                .requiredInt("id")
                .requiredLong("ts")
                .optionalString("region");
        texts.keySet().forEach(fields::optionalString);
        Schema schema = fields.endRecord();
        GenericRecord row = new GenericData.Record(schema);
        row.put("id", id);
        row.put("ts", 1L);
        row.put("region", "r" + id);
        texts.forEach(row::put);
        try (var writer = table.writer("hoodie.datasource.write.schema.allow.auto.evolution.column.drop=true")) {
            writer.getConfig().setSchema(schema.toString());
            String instant = writer.startCommit();
            HoodieKey key = new HoodieKey(Integer.toString(id), "r" + id);
            writer.commit(instant, writer.insert(List.of(new HoodieAvroIndexedRecord(key, row)), instant));
        }
    }
}
