package io.dredge.benchmarks.compaction;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;

/** A dataset in so many Parquet files, as Iceberg's own writer makes them. They are written once and kept. */
record Inputs(Dataset dataset, int count) {
    static final Path FOLDER =
            Path.of(System.getProperty("bench.data", System.getProperty("java.io.tmpdir") + "/dredge-bench"));

    /** From a name such as {@code lineitem-100}. */
    static Inputs named(String name) {
        String[] parts = name.split("-", 2);
        return new Inputs(Dataset.valueOf(parts[0].toUpperCase(Locale.ROOT)), Integer.parseInt(parts[1]));
    }

    /** Writes the named inputs ahead of a benchmark. */
    public static void main(String[] names) {
        for (String name : names) {
            System.out.println(named(name).files().get(0).getParent());
        }
    }

    List<Path> files() {
        return IntStream.range(0, count).parallel().mapToObj(this::file).toList();
    }

    private Path file(int part) {
        Path file = FOLDER.resolve(dataset.label() + "-" + count).resolve("%04d.parquet".formatted(part));
        try {
            if (!Files.exists(file)) {
                Path draft = Files.createDirectories(file.getParent()).resolve(part + ".draft");
                write(draft, part);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            }
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(Path file, int part) throws IOException {
        try (FileAppender<Record> writer = Parquet.write(org.apache.iceberg.Files.localOutput(file.toFile()))
                .schema(dataset.schema())
                .createWriterFunc(GenericParquetWriter::create)
                .set(TableProperties.PARQUET_COMPRESSION, "zstd")
                .overwrite()
                .build()) {
            dataset.rows(part, count).forEach(writer::add);
        }
    }
}
