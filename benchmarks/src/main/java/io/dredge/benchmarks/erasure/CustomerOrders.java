package io.dredge.benchmarks.erasure;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.dredge.benchmarks.store.Warehouse;
import io.dredge.harness.ErasureClient;
import io.dredge.harness.Installation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.springframework.util.FileSystemUtils;

/** A table of orders by a million customers in no order, in 50 snapshots. Its files are written once and kept. */
record CustomerOrders(String id, Table table, String type) {
    static final Path FOLDER =
            Path.of(System.getProperty("bench.data", System.getProperty("java.io.tmpdir") + "/dredge-bench"));
    /** Has one row in every tenth file. */
    static final String PERSON = "the.person@example.com";

    static final int CUSTOMERS = 1_000_000;

    private static final int FILES = OrdersLayout.ORIGINALS;
    private static final int SNAPSHOTS = 50;
    private static final int ROWS_PER_MEGABYTE = 10_000;
    private static final Schema SCHEMA = new Schema(
            optional(1, "id", Types.LongType.get()),
            optional(2, "placed", Types.TimestampType.withZone()),
            optional(3, "email", Types.StringType.get()),
            optional(4, "product", Types.StringType.get()),
            optional(5, "quantity", Types.IntegerType.get()),
            optional(6, "amount", Types.DoubleType.get()),
            optional(7, "payment", Types.StringType.get()),
            optional(8, "note", Types.StringType.get()));
    private static final List<String> WORDS = words();

    /** A new table whose files are links to the originals or share their bytes, with an identity type of its own. */
    static CustomerOrders create(Installation dredge, Warehouse warehouse, OrdersLayout layout) {
        List<Original> originals = files(layout.megabytesOfOriginals()).stream()
                .map(file -> Original.of(file, warehouse))
                .toList();
        String namespace = dredge.newNamespace();
        // Readers take a file's region from its partition.
        boolean partitioned = layout.partitions() > 1;
        Schema schema = partitioned
                ? TypeUtil.join(SCHEMA, new Schema(optional(9, "region", Types.IntegerType.get())))
                : SCHEMA;
        PartitionSpec spec = partitioned
                ? PartitionSpec.builderFor(schema).identity("region").build()
                : PartitionSpec.unpartitioned();
        Table table = dredge.catalog().createTable(TableIdentifier.of(namespace, "t"), schema, spec, Map.of());
        for (int snapshot = 0; snapshot < SNAPSHOTS; snapshot++) {
            AppendFiles append = table.newAppend();
            for (int file = layout.files() * snapshot / SNAPSHOTS;
                    file < layout.files() * (snapshot + 1) / SNAPSHOTS;
                    file++) {
                String partition = partitioned ? "region=" + file * layout.partitions() / layout.files() : "";
                append.appendFile(originals.get(layout.originalOf(file)).copy(table, partition, file, warehouse));
            }
            append.commit();
        }
        CustomerOrders orders = new CustomerOrders("lake." + namespace + ".t", table, namespace + "_email");
        new ErasureClient(dredge.api()).declare(orders.id, orders.type, "email");
        return orders;
    }

    static List<Path> files(int megabytes) {
        return IntStream.range(0, FILES)
                .parallel()
                .mapToObj(number -> file(megabytes, number))
                .toList();
    }

    static String address(int customer) {
        return WORDS.get(customer % 997) + "." + WORDS.get(1_000 + customer / 997) + "@" + WORDS.get(customer % 23)
                + ".example";
    }

    long total(String property) {
        return Long.parseLong(table.currentSnapshot().summary().get(property));
    }

    void drop(Installation dredge, Warehouse warehouse) {
        dredge.catalog().dropTable(TableIdentifier.parse(id.substring("lake.".length())), false);
        if (warehouse.isS3()) {
            warehouse.store().deleteFolder(table.location() + "/data");
        } else {
            FileSystemUtils.deleteRecursively(pathOf(table.location() + "/data").toFile());
        }
    }

    private static Path pathOf(String location) {
        return Path.of(location.replaceFirst("^file:(//)?", ""));
    }

    /** @param content is only read for a table on S3 */
    @SuppressWarnings("ArrayRecordComponent")
    private record Original(Path file, byte[] content, Metrics metrics) {
        static Original of(Path file, Warehouse warehouse) {
            try {
                return new Original(
                        file,
                        warehouse.isS3() ? Files.readAllBytes(file) : new byte[0],
                        ParquetUtil.fileMetrics(
                                org.apache.iceberg.Files.localInput(file.toFile()), MetricsConfig.getDefault()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        DataFile copy(Table table, String partition, int number, Warehouse warehouse) {
            String location = "%s/data/%s%05d.parquet"
                    .formatted(table.location(), partition.isEmpty() ? "" : partition + "/", number);
            try {
                if (warehouse.isS3()) {
                    warehouse.store().put(location, content, Instant.now());
                } else {
                    Files.createDirectories(pathOf(location).getParent());
                    Files.createLink(pathOf(location), file);
                }
                return DataFiles.builder(table.spec())
                        .withPath(location)
                        .withPartitionPath(partition)
                        .withFormat(FileFormat.PARQUET)
                        .withFileSizeInBytes(Files.size(file))
                        .withMetrics(metrics)
                        .build();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static Path file(int megabytes, int number) {
        Path file = FOLDER.resolve("orders-" + megabytes).resolve("%04d.parquet".formatted(number));
        try {
            if (!Files.exists(file)) {
                Path draft = Files.createDirectories(file.getParent()).resolve(number + ".draft");
                try (FileAppender<Record> writer = Parquet.write(org.apache.iceberg.Files.localOutput(draft.toFile()))
                        .schema(SCHEMA)
                        .createWriterFunc(GenericParquetWriter::create)
                        .set(TableProperties.PARQUET_COMPRESSION, "zstd")
                        .overwrite()
                        .build()) {
                    rows(number, megabytes * ROWS_PER_MEGABYTE / FILES).forEach(writer::add);
                }
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            }
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<Record> rows(int file, int count) {
        SplittableRandom random = new SplittableRandom(file);
        int personsRow = file % 10 == 0 ? random.nextInt(count) : -1;
        GenericRecord template = GenericRecord.create(SCHEMA);
        return IntStream.range(0, count).mapToObj(at -> {
            long id = (long) file * count + at;
            Record row = template.copy();
            row.set(0, id);
            row.set(
                    1,
                    Instant.ofEpochMilli(1_700_000_000_000L + 100 * id + random.nextInt(1_000))
                            .atOffset(ZoneOffset.UTC));
            row.set(2, at == personsRow ? PERSON : address(random.nextInt(CUSTOMERS)));
            row.set(3, WORDS.get(random.nextInt(5_000)));
            row.set(4, 1 + random.nextInt(9));
            row.set(5, random.nextInt(100_000) / 100.0);
            row.set(6, Long.toHexString(random.nextLong()) + Long.toHexString(random.nextLong()));
            StringBuilder note = new StringBuilder();
            for (int words = 10 + random.nextInt(28); words > 0; words--) {
                // As in real text, a few words are far commoner than the rest.
                note.append(WORDS.get((int) Math.pow(WORDS.size(), random.nextDouble())))
                        .append(' ');
            }
            row.set(7, note.toString());
            return row;
        });
    }

    private static List<String> words() {
        SplittableRandom random = new SplittableRandom(0);
        return Stream.generate(
                        () -> random.ints(4 + random.nextInt(5), 'a', 'z' + 1).toArray())
                .map(letters -> new String(letters, 0, letters.length))
                .distinct()
                .limit(20_000)
                .toList();
    }
}
