package io.dredge.iceberg.erasure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.Mentions;
import io.dredge.core.erasure.Stray;
import io.dredge.core.erasure.Verdict;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.rewrite.erasure.StraySearch;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredVersion;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.avro.Schema;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Type;

/** Decodes a file that the table does not name. Its first bytes say what it is, since its name may not. */
final class StrayInspection {
    private static final int MAGIC_BYTES = 4;
    private static final int PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.fieldId();

    private final Site site;
    private final Stray stray;
    private final Storage storage;
    private final Mentions mentions;
    private final StraySearch search;

    StrayInspection(Site site, Stray stray) {
        this.site = site;
        this.stray = stray;
        storage = stray.version() == null
                ? site.storage()
                : site.storage()
                        .at(new StoredVersion(
                                stray.location(), stray.version(), stray.size(), stray.modified(), false));
        mentions = site.wanted().mentions();
        search = new StraySearch(site.wanted().search(), Columns.of(site.metadata()));
    }

    Verdict verdict() {
        if (mentions.in(stray.origin())) {
            return Verdict.HOLDS_SOMEONE;
        }
        if (stray.size() == 0) {
            return Verdict.CLEAN;
        }
        byte[] start = new byte[(int) Math.min(MAGIC_BYTES, stray.size())];
        storage.read(stray.location(), 0, start, 0, start.length);
        String magic = new String(start, ISO_8859_1);
        if (stray.origin().matches("(?s).*\\.metadata\\.json(\\.gz)?")) {
            return decode(() -> new MetadataTraces(site).inFile(storage, stray.location()));
        }
        if (magic.startsWith("ORC")) {
            return decode(() -> inRows(FileFormat.ORC));
        }
        return switch (magic) {
            case "PAR1" -> decode(this::inParquet);
            case "Obj\1" -> decode(this::inAvro);
            case "PFA1" -> decode(this::inPuffin);
            // A bare number in a checkpoint or a version hint is nobody's id.
            default -> StraySearch.asText(storage, stray.location(), mayBeExport() ? mentions::inExport : mentions::in);
        };
    }

    private boolean mayBeExport() {
        return (stray.kind() != Stray.Kind.HIDDEN && !stray.origin().endsWith("version-hint.text"))
                || stray.origin().matches("(?is).*\\.(csv|tsv|jsonl?|ndjson|txt)");
    }

    private Verdict decode(BooleanSupplier holdsSomeone) {
        return StraySearch.judge(
                storage,
                stray.location(),
                () -> RowFiles.reading(stray.location(), holdsSomeone::getAsBoolean)
                        ? Verdict.HOLDS_SOMEONE
                        : Verdict.CLEAN,
                mentions::in);
    }

    private boolean inParquet() {
        ParquetFile file = new RewriteEngine(storage).open(stray.location(), stray.size());
        return search.findsSomeone(file)
                || new Headers(site.wanted()).showSomeone(file.metadata())
                || inMetadataColumns(new ParquetColumns(storage, site.metadata(), stray.location(), stray.size()));
    }

    private boolean inAvro() {
        AvroFile head = AvroFile.headOf(storage, stray.location());
        if (new Headers(site.wanted()).showSomeone(head.header())) {
            return true;
        }
        Schema schema = head.schema();
        if (!Entry.isManifest(schema) && !Listed.isList(schema)) {
            return inRows(FileFormat.AVRO);
        }
        AvroFile file = AvroFile.parse(stray.location(), storage.readAll(stray.location()));
        Wanted wanted = site.wanted();
        return Listed.isList(schema)
                ? Listed.rowsOf(file).stream()
                        .anyMatch(row -> Listed.of(row, wanted).traces())
                : Entry.of(file).stream()
                        .anyMatch(entry -> Inventory.showsSomeone(entry, wanted, Wanted.Bounds.LIKELY));
    }

    private boolean inPuffin() {
        PuffinFooter footer = PuffinFooter.read(storage, stray.location(), stray.size());
        return footer.refersTo(mentions)
                || footer.sketchesAny(site.wanted().columns().keySet());
    }

    private boolean inRows(FileFormat format) {
        RowColumns file = new RowColumns(storage, site.metadata(), stray.location(), format, stray.size());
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
        AtomicBoolean found = new AtomicBoolean(Locations.name(stray.origin()).startsWith("partition-stats")
                && new MetadataTraces(site).inPartitions(file));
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
