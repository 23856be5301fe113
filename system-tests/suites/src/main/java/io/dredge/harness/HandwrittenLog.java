package io.dredge.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A local Delta table of {@code (id long, email string)} that is written line by line, for states that engines avoid. */
public final class HandwrittenLog {
    private static final JsonMapper JSON = new JsonMapper();
    private static final MessageType SCHEMA =
            MessageTypeParser.parseMessageType("message m { optional int64 id; optional binary email (STRING); }");

    private final Path folder;
    private final String tableId = UUID.randomUUID().toString();
    private long version = -1;

    /** Writes version 0, with the protocol's writer features if there are any. */
    public HandwrittenLog(Path folder, Map<String, String> properties, String... features) {
        this.folder = folder;
        Map<String, ?> protocol = features.length == 0
                ? Map.of("minReaderVersion", 1, "minWriterVersion", 2)
                : Map.of("minReaderVersion", 1, "minWriterVersion", 7, "writerFeatures", features);
        commit(line("protocol", protocol), metadata(properties));
    }

    public static String line(String kind, Object action) {
        return JSON.writeValueAsString(Map.of(kind, action));
    }

    /** The actions of a kind in one commit of any table. */
    public static List<JsonNode> actions(Storage storage, String location, long version, String kind) {
        return new String(storage.readAll(location + "/_delta_log/%020d.json".formatted(version)), UTF_8)
                .lines()
                .map(JSON::readTree)
                .filter(action -> action.has(kind))
                .map(action -> action.get(kind))
                .toList();
    }

    public String metadata(Map<String, String> properties) {
        List<Map<String, ?>> fields = List.of(
                Map.of("name", "id", "type", "long", "nullable", true, "metadata", Map.of()),
                Map.of("name", "email", "type", "string", "nullable", true, "metadata", Map.of()));
        return line(
                "metaData",
                Map.of(
                        "id",
                        tableId,
                        "format",
                        Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString",
                        JSON.writeValueAsString(Map.of("type", "struct", "fields", fields)),
                        "partitionColumns",
                        List.of(),
                        "configuration",
                        properties));
    }

    public Path folder() {
        return folder;
    }

    public String location() {
        return "file://" + folder;
    }

    public Path commitFile(long number) {
        return folder.resolve("_delta_log/%020d.json".formatted(number));
    }

    public void commit(String... lines) {
        try {
            Files.createDirectories(folder.resolve("_delta_log"));
            while (Files.exists(commitFile(version + 1))) {
                version++;
            }
            Files.write(commitFile(++version), List.of(lines), StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a data file, in which id 7 has the address {@code p7@example.com}, and gives the line that adds it. */
    public String write(String name, long... ids) {
        Path file = folder.resolve(name);
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(SCHEMA)
                .build()) {
            for (long id : ids) {
                writer.write(new SimpleGroup(SCHEMA).append("id", id).append("email", "p" + id + "@example.com"));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return add(name, file.toFile().length(), "{\"numRecords\":" + ids.length + "}");
    }

    public static String add(String path, long size, String stats) {
        return line(
                "add",
                Map.of(
                        "path",
                        path,
                        "partitionValues",
                        Map.of(),
                        "size",
                        size,
                        "modificationTime",
                        System.currentTimeMillis(),
                        "dataChange",
                        true,
                        "stats",
                        stats));
    }

    public static String remove(String path, Instant time) {
        return line("remove", Map.of("path", path, "deletionTimestamp", time.toEpochMilli(), "dataChange", true));
    }

    /** Makes the commits from one version to another as old as given. */
    public void age(long from, long to, Duration age) {
        LongStream.rangeClosed(from, to).forEach(number -> backdate(commitFile(number), age));
    }

    public static void backdate(Path file, Duration age) {
        try {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The paths of the files below a folder, without Hadoop's checksums. */
    public static List<String> filesIn(Path folder) {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> folder.relativize(file).toString())
                    .filter(name -> !name.matches("(.*/)?\\..*\\.crc"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
