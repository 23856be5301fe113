package io.dredge.system.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.harness.IcebergRows;
import io.dredge.harness.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The two jobs that erase from a table. */
class ErasureJobsIT {
    private final ErasureFixture people = new ErasureFixture();
    private final Table table = people.table("t");

    @Test
    void aLargeTableIsSearchedAndCheckedInGroups() throws IOException {
        // A search's group takes about two thousand small files. Without statistics, none can be ruled out.
        DataFile other = IcebergRows.write(table, ErasureFixture.rows(table, 0, "b@example.com"));
        Path original = Path.of(other.location().substring("file:".length()));
        AppendFiles append = table.newFastAppend().appendFile(other);
        for (int copy = 0; copy < 2_100; copy++) {
            append.appendFile(DataFiles.builder(table.spec())
                    .withPath("file:" + Files.copy(original, original.resolveSibling(copy + ".parquet")))
                    .withFileSizeInBytes(other.fileSizeInBytes())
                    .withRecordCount(1)
                    .build());
        }
        append.commit();
        ErasureFixture.append(table, 1, people.person, "c@example.com");

        JsonNode report = people.erase().at("/tables/0");

        assertThat(report.get("rowsRemoved").asInt()).isEqualTo(1);
        assertThat(report.get("filesChecked").asInt()).isGreaterThanOrEqualTo(2_102);
        assertThat(jobs().findValuesAsString("type")).containsExactly("erase", "erasure-search");
        assertThat(jobs()).noneMatch(job -> job.get("dryRun").asBoolean());
        // Erasing has one group for the file that it rewrites, and two for the final check.
        assertThat(jobs().findValuesAsString("groupsDone")).containsExactly("3", "2");
    }

    @Test
    void aJobThatWaitsForReadersFreesItsTableAndSeesANewDeclaration() {
        IcebergRows.append(
                table,
                List.of(
                        IcebergRows.of(table, 1L, people.person, "a"),
                        IcebergRows.of(table, 2L, "b@example.com", people.person),
                        IcebergRows.of(table, 3L, "c@example.com", "c")));
        // The first wait for readers never ends by itself.
        Shared.database().sql("""
                create function wait_forever() returns trigger language plpgsql as $$ begin
                    if new.table_key in (select key from managed_table where id = '%s') then
                        new.not_before = 'infinity';
                    end if;
                    return new;
                end $$;
                create trigger wait_forever before update on job for each row
                    when (old.status = 'RUNNING' and new.status = 'QUEUED') execute function wait_forever()""".formatted(people.id("t"))).update();
        String id;
        try {
            id = people.erasures.submit(people.type, people.person);
            people.erasures.await(id, now -> jobs().toString().contains("waiting for readers"));
        } finally {
            Shared.database().sql("drop function wait_forever cascade").update();
        }

        people.api.run(people.id("t"), "rewrite-manifests", Map.of());
        people.erasures.declare(people.id("t"), people.type, "email", "name");

        assertThat(people.erasures.awaitCompleted(id).get("rowsRemoved").asInt())
                .isEqualTo(2);
        assertThat(ErasureFixture.ids(table)).containsExactly(3L);
        assertThat(people.traces(table)).isEmpty();
        assertThat(jobs().findValuesAsString("status")).containsOnly("succeeded");
    }

    private JsonNode jobs() {
        return people.api.get("/jobs?table=" + people.id("t")).get("items");
    }
}
