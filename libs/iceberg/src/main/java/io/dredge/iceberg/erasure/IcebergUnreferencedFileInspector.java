package io.dredge.iceberg.erasure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.MentionFinder;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredVersion;
import io.dredge.tables.erasure.UnreferencedFileSearch;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.avro.Schema;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Type;

/** Decodes a file that the table does not name. Its first bytes say what it is, since its name may not. */
final class IcebergUnreferencedFileInspector {
    private static final int MAGIC_BYTES = 4;
    private static final int PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.fieldId();

    private final ErasureContext erasure;
    private final UnreferencedFile unreferenced;
    private final Storage storage;
    private final MentionFinder mentions;
    private final UnreferencedFileSearch search;

    IcebergUnreferencedFileInspector(ErasureContext erasure, UnreferencedFile unreferenced) {
        this.erasure = erasure;
        this.unreferenced = unreferenced;
        storage = unreferenced.version() == null
                ? erasure.storage()
                : erasure.storage()
                        .at(new StoredVersion(
                                unreferenced.location(),
                                unreferenced.version(),
                                unreferenced.size(),
                                unreferenced.modified(),
                                false));
        mentions = erasure.subjectMatcher().mentions();
        search = new UnreferencedFileSearch(
                erasure.subjectMatcher().search(), IcebergLeafColumns.of(erasure.metadata()));
    }

    InspectionVerdict verdict() {
        if (mentions.in(unreferenced.origin())) {
            return InspectionVerdict.HOLDS_SOMEONE;
        }
        if (unreferenced.size() == 0) {
            return InspectionVerdict.CLEAN;
        }
        byte[] start = new byte[(int) Math.min(MAGIC_BYTES, unreferenced.size())];
        storage.read(unreferenced.location(), 0, start, 0, start.length);
        String magic = new String(start, ISO_8859_1);
        if (unreferenced.origin().matches("(?s).*\\.metadata\\.json(\\.gz)?")) {
            return decode(() -> new MetadataSearch(erasure).inFile(storage, unreferenced.location()));
        }
        if (magic.startsWith("ORC")) {
            return decode(() -> inRows(FileFormat.ORC));
        }
        return switch (magic) {
            case "PAR1" -> decode(this::inParquet);
            case "Obj\1" -> decode(this::inAvro);
            case "PFA1" -> decode(this::inPuffin);
            // A bare number in a checkpoint or a version hint is nobody's id.
            default ->
                UnreferencedFileSearch.asText(
                        storage, unreferenced.location(), mayBeExport() ? mentions::inExport : mentions::in);
        };
    }

    private boolean mayBeExport() {
        return (unreferenced.kind() != UnreferencedFile.Kind.HIDDEN
                        && !unreferenced.origin().endsWith("version-hint.text"))
                || unreferenced.origin().matches("(?is).*\\.(csv|tsv|jsonl?|ndjson|txt)");
    }

    private InspectionVerdict decode(BooleanSupplier holdsSomeone) {
        return UnreferencedFileSearch.judge(
                storage,
                unreferenced.location(),
                () -> RowFiles.reading(unreferenced.location(), holdsSomeone::getAsBoolean)
                        ? InspectionVerdict.HOLDS_SOMEONE
                        : InspectionVerdict.CLEAN,
                mentions::in);
    }

    private boolean inParquet() {
        ParquetFile file = new RewriteEngine(storage).open(unreferenced.location(), unreferenced.size());
        return search.findsSomeone(file)
                || new FileHeaders(erasure.subjectMatcher()).showSomeone(file.metadata())
                || inMetadataColumns(
                        new ParquetColumns(storage, erasure.metadata(), unreferenced.location(), unreferenced.size()));
    }

    private boolean inAvro() {
        AvroManifestFile head = AvroManifestFile.headOf(storage, unreferenced.location());
        if (new FileHeaders(erasure.subjectMatcher()).showSomeone(head.header())) {
            return true;
        }
        Schema schema = head.schema();
        if (!EditableManifestEntry.isManifest(schema) && !ListedManifest.isList(schema)) {
            return inRows(FileFormat.AVRO);
        }
        AvroManifestFile file =
                AvroManifestFile.parse(unreferenced.location(), storage.readAll(unreferenced.location()));
        IcebergSubjectMatcher subjectMatcher = erasure.subjectMatcher();
        return ListedManifest.isList(schema)
                ? ListedManifest.rowsOf(file).stream()
                        .anyMatch(row -> ListedManifest.of(row, subjectMatcher).traces())
                : EditableManifestEntry.of(file).stream()
                        .anyMatch(entry -> ManifestInventory.showsSomeone(
                                entry, subjectMatcher, IcebergSubjectMatcher.Bounds.LIKELY));
    }

    private boolean inPuffin() {
        PuffinFooter footer = PuffinFooter.read(storage, unreferenced.location(), unreferenced.size());
        return footer.refersTo(mentions)
                || footer.sketchesAny(erasure.subjectMatcher().columns().keySet());
    }

    private boolean inRows(FileFormat format) {
        RowColumns file =
                new RowColumns(storage, erasure.metadata(), unreferenced.location(), format, unreferenced.size());
        FileMatches matches = new FileMatches();
        for (int leaf : file.leaves()) {
            boolean text = file.schema().findType(leaf).typeId() == Type.TypeID.STRING;
            String name = Objects.requireNonNullElse(file.schema().findColumnName(leaf), "");
            for (IdentityMatcher matcher : search.matchersOf(Integer.toString(leaf), name, text)) {
                file.find(leaf, matcher, true, matches);
            }
        }
        return !matches.isEmpty() || inMetadataColumns(file);
    }

    /** The paths in position deletes, and the partitions in partition statistics. */
    private boolean inMetadataColumns(StoredColumns file) {
        AtomicBoolean found =
                new AtomicBoolean(Locations.name(unreferenced.origin()).startsWith("partition-stats")
                        && new MetadataSearch(erasure).inPartitions(file));
        if (file.has(PATH_COLUMN)) {
            String[] last = {""};
            file.forEachValue(PATH_COLUMN, row -> !found.get(), (path, row) -> {
                found.set(!path.equals(last[0]) && mentions.in(path));
                last[0] = path;
            });
        }
        return found.get();
    }
}
