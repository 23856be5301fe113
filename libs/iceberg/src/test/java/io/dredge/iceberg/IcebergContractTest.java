package io.dredge.iceberg;

import static io.dredge.tables.contract.Person.people;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.ErrorCode;
import io.dredge.core.retention.Retainable;
import io.dredge.core.table.Table;
import io.dredge.iceberg.compaction.StockTable;
import io.dredge.storage.Storage;
import io.dredge.tables.contract.Capability;
import io.dredge.tables.contract.LibraryTable;
import io.dredge.tables.contract.Person;
import io.dredge.tables.contract.TableContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** The contract on format version 2, where a delete writes a position delete file. */
class IcebergContractTest extends TableContract {
    private static final Schema SCHEMA = new Schema(
            optional(1, "id", Types.LongType.get()),
            optional(2, "email", Types.StringType.get()),
            optional(3, "customer", Types.StringType.get()),
            optional(4, "seen", Types.TimestampType.withZone()),
            optional(5, "region", Types.StringType.get()));

    int formatVersion() {
        return 2;
    }

    @Override
    protected Set<Capability> capabilities() {
        return EnumSet.complementOf(EnumSet.of(Capability.MIRRORING));
    }

    @Override
    protected LibraryTable create(Path folder, Path scratch) {
        return new GenericsTable(new StockTable(
                folder,
                SCHEMA,
                PartitionSpec.builderFor(SCHEMA).identity("region").build(),
                formatVersion(),
                "write.parquet.compression-codec",
                "uncompressed",
                "write.manifest.compression-codec",
                "uncompressed"));
    }

    @Test
    void retentionPlansWithoutTheFootersOfFilesThatMayBeImported() throws IOException {
        table().append(people(0, 10));
        stock().iceberg()
                .updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(SCHEMA)))
                .commit();
        for (Path file : table().dataFiles()) {
            Files.delete(file);
        }
        Retainable.Limit limit = new Retainable.Limit("seen", Person.of(10).seen());

        assertThat(dredge().load().retention().plan(limit)).isEmpty();
        assertFails(ErrorCode.FILE_NOT_FOUND, () -> dredge().commitRetention(limit, List.of()));
    }

    @Test
    void retentionDropsOnlyWholeFilesOfAPartitionColumnThatIsGone() {
        fill();
        org.apache.iceberg.Table iceberg = withoutThePartitionColumn();

        assertFails(
                ErrorCode.UNSUPPORTED,
                () -> dredge().dropBefore("seen", Person.of(4).seen(), false));
        assertThat(dredge().dropBefore("seen", Person.of(10).seen(), false)).isEqualTo(10);

        iceberg.refresh();
        assertThat(IcebergGenerics.read(iceberg).build()).hasSize(10);
    }

    @Test
    void retentionRefusesFilesBesideDeletesOfAPartitionColumnThatIsGone() {
        fill();
        table().delete(Person.of(12));
        withoutThePartitionColumn();

        assertFails(
                ErrorCode.UNSUPPORTED,
                () -> dredge().dropBefore("seen", Person.of(10).seen(), false));
    }

    private org.apache.iceberg.Table withoutThePartitionColumn() {
        org.apache.iceberg.Table iceberg = stock().iceberg();
        iceberg.updateSpec().removeField("region").commit();
        iceberg.updateSchema().deleteColumn("region").commit();
        return iceberg;
    }

    private StockTable stock() {
        return ((GenericsTable) table()).stock();
    }

    @Test
    void manifestsWithoutFieldIdsAreCompactedButNotSearched() throws IOException {
        table().append(people(0, 10));
        table().append(people(10, 20));
        BaseTable iceberg = stock().iceberg();
        for (ManifestFile manifest : iceberg.currentSnapshot().allManifests(iceberg.io())) {
            Path file = Path.of(manifest.path().replace("file://", ""));
            String content = Files.readString(file, ISO_8859_1);
            Files.writeString(file, content.replaceAll("(field|element)-id", "$1-no"), ISO_8859_1);
        }
        int files = table().dataFiles().size();

        assertFails(ErrorCode.UNSUPPORTED, () -> dredge().search(searchFor(Person.of(3))));
        dredge().compact(Map.of());

        assertThat(table().dataFiles()).hasSizeLessThan(files);
        assertThat(table().rowsAt(table().version())).isEqualTo(people(0, 20));
    }

    private record GenericsTable(StockTable stock) implements LibraryTable {
        @Override
        public String append(List<Person> people) {
            AppendFiles append = stock.iceberg().newFastAppend();
            for (List<Person> region : Person.byRegion(people)) {
                append.appendFile(write(region));
            }
            append.commit();
            return version();
        }

        @Override
        public Path writeWithoutCommit(Person person) {
            return Path.of(write(List.of(person)).location());
        }

        @Override
        public String delete(Person person) {
            for (DataFile file : stock.files()) {
                stock.positions(file, id -> id == person.id())
                        .keySet()
                        .forEach(position -> stock.deleteAt(file, position));
            }
            return version();
        }

        @Override
        public String version() {
            return Long.toString(stock.iceberg().currentSnapshot().snapshotId());
        }

        @Override
        public List<Person> rowsAt(String version) {
            return Person.sorted(
                    StockTable.all(IcebergGenerics.read(stock.iceberg())
                                    .useSnapshot(Long.parseLong(version))
                                    .build())
                            .stream()
                            .map(row -> new Person(
                                    row.get(0, Long.class),
                                    row.get(1, String.class),
                                    row.get(2, String.class),
                                    row.get(3, OffsetDateTime.class).toInstant(),
                                    row.get(4, String.class)))
                            .toList());
        }

        @Override
        public List<String> columns() {
            return stock.iceberg().schema().columns().stream()
                    .map(Types.NestedField::name)
                    .toList();
        }

        @Override
        public List<Path> dataFiles() {
            return stock.files().stream().map(file -> Path.of(file.location())).toList();
        }

        @Override
        public boolean isCommitFile(String location) {
            return location.endsWith(".metadata.json");
        }

        @Override
        public Table load(Storage storage) {
            return new IcebergTable(stock.context(storage));
        }

        private DataFile write(List<Person> people) {
            return stock.write(
                    FileFormat.PARQUET,
                    people.stream()
                            .map(row -> stock.row(
                                    row.id(),
                                    row.email(),
                                    row.customer(),
                                    row.seen().atOffset(ZoneOffset.UTC),
                                    row.region()))
                            .toList());
        }
    }
}
