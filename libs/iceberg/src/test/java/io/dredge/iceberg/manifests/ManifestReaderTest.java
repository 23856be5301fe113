package io.dredge.iceberg.manifests;

import static io.dredge.iceberg.compaction.StockTable.BY_REGION;
import static io.dredge.iceberg.compaction.StockTable.SCHEMA;
import static io.dredge.iceberg.compaction.StockTable.STORAGE;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.iceberg.catalog.FolderTableBackend;
import io.dredge.iceberg.compaction.StockTable;
import io.dredge.iceberg.manifests.ManifestReader.Fields;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.file.SeekableByteArrayInput;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestReaderTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void readsWhatIcebergReadsBeforeAndAfterAnUpgrade(int version) throws IOException {
        StockTable table = new StockTable(folder, SCHEMA, BY_REGION, version);
        DataFile kept = table.append("eu", 0, 3);
        DataFile removed = table.append(null, 3, 5);
        table.append("us", 5, 9);
        table.iceberg().rewriteManifests().clusterBy(file -> 0).commit();
        table.iceberg().newDelete().deleteFile(removed).commit();
        if (version > 1) {
            table.deleteAt(kept, 1);
        }
        table.iceberg().updateProperties().set("format-version", "3").commit();
        table.append("eu", 9, 11);

        assertReadsLikeIceberg(table.iceberg());
    }

    @Test
    void givesPartitionValuesTheTypesThatTheirColumnsHaveNow() throws IOException {
        Schema schema = new Schema(
                optional(1, "int", Types.IntegerType.get()),
                optional(2, "float", Types.FloatType.get()),
                optional(3, "decimal", Types.DecimalType.of(5, 2)),
                optional(4, "uuid", Types.UUIDType.get()),
                optional(5, "fixed", Types.FixedType.ofLength(2)),
                optional(6, "binary", Types.BinaryType.get()),
                optional(7, "time", Types.TimestampType.withZone()),
                optional(8, "dropped", Types.StringType.get()));
        PartitionSpec.Builder builder = PartitionSpec.builderFor(schema);
        schema.columns().forEach(column -> builder.identity(column.name()));
        BaseTable table = new StockTable(folder, schema, builder.build(), 2).iceberg();
        ByteBuffer bytes = ByteBuffer.wrap(new byte[] {-1, 2});
        Object[] values = {-7, 0.1f, new BigDecimal("-1.50"), new UUID(-3, 4), bytes, bytes, 5L, "x"};
        PartitionData partition = new PartitionData(table.spec().partitionType());
        for (int at = 0; at < values.length; at++) {
            partition.set(at, values[at]);
        }
        append(table, DataFiles.builder(table.spec()).withPartition(partition));
        table.updateSchema()
                .updateColumn("int", Types.LongType.get())
                .updateColumn("float", Types.DoubleType.get())
                .updateColumn("decimal", Types.DecimalType.of(20, 2))
                .commit();
        assertReadsLikeIceberg(table);

        table.updateSpec().removeField("dropped").commit();
        table.updateSchema().deleteColumn("dropped").commit();
        assertReadsLikeIceberg(table);
    }

    @Test
    void readsTheParquetManifestsOfFormatVersion4() throws IOException {
        TableMetadata created = TableMetadata.newTableMetadata(
                SCHEMA, PartitionSpec.unpartitioned(), "file://" + folder, Map.of("format-version", "4"));
        BaseTable table = new BaseTable(FolderTableBackend.create(STORAGE, created), "test", report -> {});
        append(table, DataFiles.builder(table.spec()));

        assertThat(first(table).path()).endsWith(".parquet");
        assertThat(liveFiles(table, first(table)))
                .extracting(ContentFile::recordCount)
                .containsExactly(1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void keepsEitherEncodingOfAFixedPartitionValue(boolean asIcebergWritesIt) throws IOException {
        Schema schema = new Schema(optional(1, "fixed", Types.FixedType.ofLength(2)));
        PartitionSpec spec = PartitionSpec.builderFor(schema).identity("fixed").build();
        BaseTable table = new StockTable(folder, schema, spec, 2).iceberg();
        // The first byte is also the length as Avro writes it.
        ByteBuffer value = ByteBuffer.wrap(new byte[] {4, 7});
        PartitionData partition = new PartitionData(spec.partitionType());
        partition.set(0, value);
        append(table, DataFiles.builder(table.spec()).withPartition(partition));
        ListedManifest manifest = ListedManifest.of(first(table));
        ManifestReader source = new ManifestReader(manifest, STORAGE.readAll(manifest.location()), Fields.ALL);

        EditedManifest edited =
                EditedManifest.write(STORAGE, manifest.location() + ".copy", source, Map.of(), entry -> {
                    if (!asIcebergWritesIt) {
                        AvroStruct file = (AvroStruct) entry.record().require(ManifestEntry.DATA_FILE);
                        AvroStruct tuple = (AvroStruct) file.require(DataFile.PARTITION_ID);
                        tuple.put(0, new GenericData.Fixed(tuple.typeAt(0), value.array()));
                    }
                    return true;
                });

        byte[] copy = STORAGE.readAll(edited.location());
        List<Object> read = new ArrayList<>();
        new ManifestReader(manifest, copy, Fields.ALL)
                .forEach(entry -> read.addAll(entry.partitionValues().values()));
        assertThat(read).containsExactly(value);
        if (asIcebergWritesIt) {
            ManifestFile listed = first(table);
            InMemoryFileIO io = new InMemoryFileIO();
            io.addFile(listed.path(), copy);
            assertThat(ManifestFiles.read(listed, io, table.specs()))
                    .extracting(file -> file.partition().get(0, ByteBuffer.class))
                    .containsExactly(value);
        } else {
            assertThat(((GenericRecord) recordOf(copy).get("data_file")).get("partition"))
                    .hasToString("{\"fixed\": [4, 7]}");
        }
    }

    @Test
    void refusesAManifestThatWasCutShortAnywhere() {
        StockTable table = new StockTable(folder, 2);
        table.append("eu", 0, 3);
        ListedManifest manifest = ListedManifest.of(first(table.iceberg()));
        byte[] whole = STORAGE.readAll(manifest.location());

        // The header is long, and the cuts that matter lie at its end and after it.
        for (int length = whole.length - 1; length >= 0; length -= length > whole.length - 300 ? 1 : 1_000) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> new ManifestReader(manifest, cut, Fields.PATHS).forEach(entry -> {}))
                    .hasMessageContaining(manifest.location() + " is damaged");
        }
    }

    @Test
    void keepsUnknownFieldsInAnEditedCopy() throws IOException {
        StockTable table = new StockTable(folder, SCHEMA, BY_REGION, 2);
        table.append("eu", 0, 3);
        ListedManifest manifest = ListedManifest.of(first(table.iceberg()));
        byte[] foreign = withUnknownField(recordOf(STORAGE.readAll(manifest.location())));
        ManifestReader source = new ManifestReader(manifest, foreign, Fields.ALL);

        EditedManifest copy = EditedManifest.write(STORAGE, manifest.location() + ".copy", source, Map.of(), entry -> {
            entry.set(DataFile.RECORD_COUNT.fieldId(), 2L);
            return true;
        });

        GenericRecord expected = recordOf(foreign);
        ((GenericRecord) expected.get("data_file")).put("record_count", 2L);
        assertThat(recordOf(STORAGE.readAll(copy.location()))).hasToString(expected.toString());
    }

    @Test
    void readsAManifestWithoutFieldIdsByItsNames() throws IOException {
        assertReadsLikeIcebergWithSchema(BY_REGION, ",\"(field|element)-id\":\\d+", "");
    }

    @Test
    void widensCountsAndOffsetsThatAreStoredAsInts() throws IOException {
        assertReadsLikeIcebergWithSchema(BY_REGION, "(\"value\",\"type\":|\"items\":)\"long\"", "$1\"int\"");
    }

    @Test
    void readsAnUnpartitionedManifestWithoutTuples() throws IOException {
        assertReadsLikeIcebergWithSchema(
                PartitionSpec.unpartitioned(), "\\{\"name\":\"partition\",.*?\"field-id\":102},", "");
    }

    @Test
    void readsAWholeManifestWhoseListOverstatesItsFilesButDeletesNothingByIt() {
        StockTable table = new StockTable(folder, 2);
        table.append("eu", 0, 3);
        ManifestFile overstated =
                GenericManifestFile.copyOf(first(table.iceberg())).build();
        ((StructLike) overstated).set(ManifestFile.schema().columns().indexOf(ManifestFile.ADDED_FILES_COUNT), 2);
        ManifestReader forCleanup =
                new ManifestReader(ListedManifest.of(overstated), STORAGE.readAll(overstated.path()), Fields.PATHS);

        assertThat(liveFiles(table.iceberg(), overstated)).hasSize(1);
        assertThatThrownBy(() -> forCleanup.forEach(entry -> {})).hasMessageContaining("it lists 1 of 2 files");
    }

    /** As BigQuery writes it. Iceberg's library reads such a manifest only without its statistics. */
    @ParameterizedTest
    @EnumSource(Fields.class)
    void readsAndCopiesAManifestInWhichEverythingIsOptional(Fields fields) throws IOException {
        StockTable table = new StockTable(folder, SCHEMA, BY_REGION, 2);
        DataFile file = table.append("eu", 0, 3);
        ListedManifest manifest = ListedManifest.of(first(table.iceberg()));
        GenericRecord entry = recordOf(STORAGE.readAll(manifest.location()));
        byte[] foreign = fileOf(allOptional(entry.getSchema()), entry);

        ManifestReader source = new ManifestReader(manifest, foreign, fields);
        List<ManifestEntry> entries = new ArrayList<>();
        source.forEach(entries::add);

        assertThat(entries).extracting(read -> read.file().location()).containsExactly(file.location());
        if (fields == Fields.ALL) {
            assertThat(entries.get(0).file().lowerBounds()).isNotEmpty().isEqualTo(Map.copyOf(file.lowerBounds()));
            EditedManifest copy = EditedManifest.write(
                    STORAGE,
                    manifest.location() + ".copy",
                    new ManifestReader(manifest, foreign, fields),
                    Map.of(),
                    any -> true);
            assertThat(recordOf(STORAGE.readAll(copy.location())))
                    .hasToString(recordOf(foreign).toString());
        }
    }

    private static org.apache.avro.Schema allOptional(org.apache.avro.Schema type) {
        UnaryOperator<org.apache.avro.Schema> optional = part -> org.apache.avro.Schema.createUnion(
                SchemaBuilder.builder().nullType(), allOptional(AvroStruct.withoutNull(part)));
        return switch (type.getType()) {
            case ARRAY -> org.apache.avro.Schema.createArray(optional.apply(type.getElementType()));
            case RECORD ->
                org.apache.avro.Schema.createRecord(
                        type.getName(),
                        null,
                        null,
                        false,
                        type.getFields().stream()
                                .map(field -> new org.apache.avro.Schema.Field(field, optional.apply(field.schema())))
                                .toList());
            default -> type;
        };
    }

    /** Edits the schema of a manifest in a way that leaves the encoding of its entry as it is. */
    private void assertReadsLikeIcebergWithSchema(PartitionSpec spec, String regex, String replacement)
            throws IOException {
        StockTable stock = new StockTable(folder, SCHEMA, spec, 2);
        stock.append("eu", 0, 3);
        BaseTable table = stock.iceberg();
        GenericRecord entry = recordOf(STORAGE.readAll(first(table).path()));
        String schema = entry.getSchema().toString().replaceAll(regex, replacement);
        assertThat(schema).isNotEqualTo(entry.getSchema().toString());
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        new GenericDatumWriter<>(entry.getSchema())
                .write(entry, EncoderFactory.get().directBinaryEncoder(encoded, null));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> file = new DataFileWriter<>(new GenericDatumWriter<>())) {
            file.create(new org.apache.avro.Schema.Parser().parse(schema), bytes)
                    .appendEncoded(ByteBuffer.wrap(encoded.toByteArray()));
        }
        ManifestFile edited = GenericManifestFile.copyOf(first(table)).build();
        ((StructLike) edited).set(0, table.location() + "/edited.avro");
        ((StructLike) edited).set(1, (long) bytes.size());
        STORAGE.write(edited.path(), bytes.toByteArray());

        assertReadsLikeIceberg(table, edited);
        assertThat(liveFiles(table, edited).stream().<List<?>>map(ManifestReaderTest::fieldsOf))
                .containsExactly(fieldsOf(liveFiles(table, first(table)).get(0)));
    }

    private static byte[] withUnknownField(GenericRecord entry) throws IOException {
        org.apache.avro.Schema.Field unknown = new org.apache.avro.Schema.Field(
                "unknown", SchemaBuilder.map().values().doubleType());
        org.apache.avro.Schema wider = org.apache.avro.Schema.createRecord(
                "manifest_entry",
                null,
                null,
                false,
                Stream.concat(Stream.of(unknown), entry.getSchema().getFields().stream())
                        .map(field -> new org.apache.avro.Schema.Field(field, field.schema()))
                        .toList());
        GenericRecord record = new GenericData.Record(wider);
        entry.getSchema().getFields().forEach(field -> record.put(field.name(), entry.get(field.pos())));
        record.put("unknown", Map.of("weight", 1.5));
        return fileOf(wider, record);
    }

    private static byte[] fileOf(org.apache.avro.Schema schema, GenericRecord record) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<GenericRecord> file = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            file.create(schema, bytes).append(record);
        }
        return bytes.toByteArray();
    }

    private static GenericRecord recordOf(byte[] content) throws IOException {
        try (DataFileReader<GenericRecord> file =
                new DataFileReader<>(new SeekableByteArrayInput(content), new GenericDatumReader<>())) {
            return file.next();
        }
    }

    private static void assertReadsLikeIceberg(BaseTable table) throws IOException {
        for (Snapshot snapshot : table.snapshots()) {
            for (ManifestFile manifest : snapshot.allManifests(table.io())) {
                assertReadsLikeIceberg(table, manifest);
            }
        }
    }

    private static void assertReadsLikeIceberg(BaseTable table, ManifestFile manifest) throws IOException {
        List<List<?>> expected = new ArrayList<>();
        try (var files = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, table.io(), table.specs())
                : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
            files.forEach(file -> expected.add(fieldsOf(file)));
        }
        assertThat(liveFiles(table, manifest).stream().<List<?>>map(ManifestReaderTest::fieldsOf))
                .containsExactlyElementsOf(expected);
    }

    private static void append(BaseTable table, DataFiles.Builder file) {
        table.newFastAppend()
                .appendFile(file.withPath(table.location() + "/a.parquet")
                        .withRecordCount(1)
                        .withFileSizeInBytes(10)
                        .build())
                .commit();
    }

    private static ManifestFile first(BaseTable table) {
        return table.currentSnapshot().allManifests(table.io()).get(0);
    }

    private static List<ContentFile<?>> liveFiles(BaseTable table, ManifestFile manifest) {
        List<ContentFile<?>> files = new ArrayList<>();
        ManifestReader.forEachLiveFile(table.io(), manifest, table.specs(), Fields.ALL, files::add);
        return files;
    }

    private static List<?> fieldsOf(ContentFile<?> file) {
        return Arrays.asList(
                file.content(),
                file.location(),
                file.format(),
                file.specId(),
                IntStream.range(0, file.partition().size())
                        .mapToObj(at -> file.partition().get(at, Object.class))
                        .toList(),
                file.recordCount(),
                file.fileSizeInBytes(),
                Stream.of(
                                file.columnSizes(),
                                file.valueCounts(),
                                file.nullValueCounts(),
                                file.nanValueCounts(),
                                file.lowerBounds(),
                                file.upperBounds())
                        .map(map -> map == null ? Map.of() : Map.copyOf(map))
                        .toList(),
                file.splitOffsets(),
                file.equalityFieldIds(),
                file.sortOrderId(),
                file.dataSequenceNumber(),
                file.fileSequenceNumber(),
                file.firstRowId(),
                file instanceof DeleteFile deletes
                        ? Arrays.asList(
                                deletes.referencedDataFile(), deletes.contentOffset(), deletes.contentSizeInBytes())
                        : null);
    }
}
