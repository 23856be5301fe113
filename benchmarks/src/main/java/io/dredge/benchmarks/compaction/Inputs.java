package io.dredge.benchmarks.compaction;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;

/** A dataset's Parquet files, as Iceberg's own writer makes them. They are written once and kept. */
record Inputs(Dataset dataset) {
    static final Path FOLDER =
            Path.of(System.getProperty("bench.data", System.getProperty("java.io.tmpdir") + "/dredge-bench"));

    /** Writes the named inputs ahead of a benchmark. */
    public static void main(String[] names) {
        for (String name : names) {
            System.out.println(new Inputs(Dataset.named(name)).files().get(0).getParent());
        }
    }

    List<Path> files() {
        return IntStream.range(0, dataset.fileCount())
                .parallel()
                .mapToObj(this::file)
                .toList();
    }

    private Path file(int part) {
        Path file = FOLDER.resolve(dataset.name()).resolve("%04d.parquet".formatted(part));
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
                .set(TableProperties.PARQUET_COMPRESSION, dataset.codec())
                .overwrite()
                .build()) {
            dataset.rows(part).forEach(writer::add);
        }
    }
}
