package io.dredge.hudi.erasure;

import static java.util.Objects.requireNonNull;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.hudi.client.HudiExceptionTranslator;
import io.dredge.hudi.client.HudiFiles;
import io.dredge.hudi.files.LogFiles;
import io.dredge.hudi.files.RowFile;
import io.dredge.hudi.files.ScratchFolder;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.common.model.HoodieArchivedLogFile;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.log.block.HoodieAvroDataBlock;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Finds and masks people in the files of a table's active and archived timeline. */
final class TimelineScrub {
    private static final Pattern INSTANT = Pattern.compile("\\d{14,}(_\\d+)?\\.[a-z.]+");
    private static final Pattern ARCHIVE = Pattern.compile("\\d+_\\d+_\\d+\\.parquet|\\.commits_\\.archive\\.[\\d_-]+");

    private final HudiTableState table;
    private final HudiSubjectMatcher subjectMatcher;
    private final Map<String, String> standIns = new ConcurrentHashMap<>();

    TimelineScrub(HudiTableState table, HudiSubjectMatcher subjectMatcher) {
        this.table = table;
        this.subjectMatcher = subjectMatcher;
    }

    static boolean covers(String location) {
        String name = Locations.name(location);
        return !HudiFiles.isChecksum(location)
                && (INSTANT.matcher(name).matches() || ARCHIVE.matcher(name).matches());
    }

    Stream<StoredFile> files() {
        String home = table.location() + "/.hoodie";
        return Stream.of(
                        table.storage().listChildren(home),
                        HudiFiles.list(table.storage(), home + "/timeline"),
                        HudiFiles.list(table.storage(), home + "/archived"))
                .flatMap(List::stream)
                .filter(file -> covers(file.location()));
    }

    List<StoredFile> holders() {
        List<StoredFile> files = files().filter(file -> file.size() > 0).toList();
        List<StoredFile> matchedFiles = Collections.synchronizedList(new ArrayList<>());
        ParallelCalls.forEach(
                files, file -> masked(table.storage(), file.location()).ifPresent(content -> matchedFiles.add(file)));
        return matchedFiles;
    }

    /** A pending instant's files stay as they are, since whoever completes it needs them. */
    void scrub(List<StoredFile> matchedFiles) {
        for (StoredFile file : matchedFiles) {
            if (table.pending(Locations.name(file.location()).replaceFirst("[._].*", ""))
                    .isEmpty()) {
                masked(table.storage(), file.location())
                        .ifPresent(content -> HudiFiles.overwrite(table.storage(), file.location(), content));
            }
        }
    }

    /** The file without the people, if it holds any. */
    Optional<byte[]> masked(Storage storage, String location) {
        InstantMasker masking = new InstantMasker(subjectMatcher, standIns);
        String name = Locations.name(location);
        byte[] content = storage.readAll(location);
        byte[] masked = HudiExceptionTranslator.get(location, () -> {
            if (!ARCHIVE.matcher(name).matches()) {
                return masking.content(content);
            }
            try (ScratchFolder scratch = ScratchFolder.open(table)) {
                Path copy = Files.write(scratch.path().resolve(name), content);
                return Files.readAllBytes(name.endsWith(".parquet") ? maskTree(copy, masking) : maskLog(copy, masking));
            }
        });
        return masking.changed() ? Optional.of(masked) : Optional.empty();
    }

    /** From table version 8 on, archived instants are rows of Parquet files. */
    private Path maskTree(Path file, InstantMasker masking) throws IOException {
        ParquetUtils parquet = new ParquetUtils();
        StoragePath path = new StoragePath(file.toUri());
        HoodieStorage local = local();
        try (RowFile masked = new RowFile(
                requireNonNull(file.getParent()),
                parquet.readSchema(local, path).toAvroSchema(),
                CompressionCodecName.GZIP,
                Map.of())) {
            for (GenericRecord instant : parquet.readAvroRecords(local, path)) {
                masked.add(masking.record(instant));
            }
            return masked.finish();
        }
    }

    /** Before that, they are rows of log files. */
    @SuppressWarnings("rawtypes") // Hudi's own signature is raw.
    private Path maskLog(Path file, InstantMasker masking) throws IOException, InterruptedException {
        HoodieStorage local = local();
        HoodieLogFormat.Writer writer = HoodieLogFormat.newWriterBuilder()
                .onParentPath(new StoragePath(file.resolveSibling("masked").toUri()))
                .withFileId("commits")
                .withFileExtension(HoodieArchivedLogFile.ARCHIVE_EXTENSION)
                .withInstantTime("")
                .withSizeThreshold(Long.MAX_VALUE)
                .withStorage(local)
                .build();
        try (writer) {
            for (HoodieLogBlock block : LogFiles.blocks(local, file.toUri().toString(), Files.size(file))) {
                if (block instanceof HoodieDataBlock data) {
                    List<HoodieRecord> instants = new ArrayList<>();
                    LogFiles.forEachRow(
                            data,
                            instant -> instants.add(
                                    new HoodieAvroIndexedRecord(table.call(() -> masking.record(instant)))));
                    writer.appendBlock(new HoodieAvroDataBlock(
                            instants,
                            Map.of(HeaderMetadataType.SCHEMA, data.getSchema().toString()),
                            "commitTime"));
                }
            }
        }
        Path written = Path.of(writer.getLogFile().getPath().toUri().getPath());
        return Files.exists(written) ? written : file;
    }

    private HoodieStorage local() {
        return table.host().client().at(table.host().scratch().toUri().toString());
    }
}
