package io.dredge.benchmarks.compaction;

import io.dredge.benchmarks.store.Warehouse;
import io.dredge.harness.Installation;
import io.dredge.harness.Lineitem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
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

/** TPC-H's {@code lineitem}, partitioned by an added column {@code day}. Its files are written once and kept. */
final class DailyLineitem {
    private static final Schema SCHEMA =
            TypeUtil.join(Lineitem.SCHEMA, new Schema(Types.NestedField.optional(17, "day", Types.IntegerType.get())));
    private static final PartitionSpec SPEC =
            PartitionSpec.builderFor(SCHEMA).identity("day").build();

    private final int days;
    private final int filesPerDay;
    private final double scale;
    private final List<Source> files;

    private record Source(Path path, Metrics metrics) {}

    DailyLineitem(int days, int filesPerDay, double scale) {
        this.days = days;
        this.filesPerDay = filesPerDay;
        this.scale = scale;
        files = IntStream.range(0, days * filesPerDay)
                .parallel()
                .mapToObj(this::source)
                .toList();
    }

    int fileCount() {
        return files.size();
    }

    long bytes() {
        return files.stream().mapToLong(file -> file.path().toFile().length()).sum();
    }

    /** Each commit adds a file to every partition. The paths are new, so nothing is known of them from an earlier run. */
    Table newTable(Installation dredge, Warehouse warehouse) {
        Table table = dredge.catalog()
                .createTable(
                        TableIdentifier.of(dredge.newNamespace(), "t"),
                        SCHEMA,
                        SPEC,
                        Map.of("write.parquet.compression-codec", "zstd", "write.parquet.compression-level", "3"));
        for (int commit = 0; commit < filesPerDay; commit++) {
            AppendFiles append = table.newFastAppend();
            for (int day = 0; day < days; day++) {
                Source file = files.get(day * filesPerDay + commit);
                String location = "%s/data/day=%d/%05d.parquet".formatted(table.location(), day, commit);
                warehouse.place(file.path(), location);
                append.appendFile(DataFiles.builder(table.spec())
                        .withPath(location)
                        .withPartitionPath("day=" + day)
                        .withFormat(FileFormat.PARQUET)
                        .withFileSizeInBytes(file.path().toFile().length())
                        .withMetrics(file.metrics())
                        .build());
            }
            append.commit();
        }
        return table;
    }

    private Source source(int part) {
        Path file = Inputs.FOLDER.resolve("daily-%d-%d-%s/%05d.parquet".formatted(days, filesPerDay, scale, part));
        try {
            if (!Files.exists(file)) {
                Path draft = Files.createDirectories(file.getParent()).resolve(part + ".draft");
                write(draft, part);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Source(
                file,
                ParquetUtil.fileMetrics(
                        org.apache.iceberg.Files.localInput(file.toFile()), MetricsConfig.getDefault()));
    }

    private void write(Path file, int part) throws IOException {
        Record dated = GenericRecord.create(SCHEMA);
        dated.setField("day", part / filesPerDay);
        try (FileAppender<Record> writer = Parquet.write(org.apache.iceberg.Files.localOutput(file.toFile()))
                .schema(SCHEMA)
                .createWriterFunc(GenericParquetWriter::create)
                .set(TableProperties.PARQUET_COMPRESSION, "zstd")
                .overwrite()
                .build()) {
            Lineitem.rows(scale, part, days * filesPerDay).forEach(row -> {
                for (int column = 0; column < row.size(); column++) {
                    dated.set(column, row.get(column));
                }
                writer.add(dated);
            });
        }
    }
}
