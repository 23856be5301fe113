package io.dredge.delta.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.MirrorLocations;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.MentionFinder;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.LogAction;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.LocalChecksums;
import io.dredge.delta.log.LogDecoder;
import io.dredge.delta.log.LogListing;
import io.dredge.delta.schema.StoredLeaves;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.erasure.ColumnSearch;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import io.dredge.storage.StoredVersion;
import io.dredge.tables.erasure.UnreferencedFileSearch;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Decodes a file that the table does not name. Its first bytes say what it is, since its name may not. */
record DeltaUnreferencedFileInspector(DeltaLog log, DeltaSubjectMatcher subjectMatcher, UnreferencedFile unreferenced) {
    private static final int MAGIC_BYTES = 4;
    private static final Pattern VECTORS = Pattern.compile("deletion_vector_[\\p{XDigit}-]{36}\\.bin");

    InspectionVerdict verdict() {
        MentionFinder mentions = subjectMatcher.mentions();
        if (mentions.in(unreferenced.origin())) {
            return InspectionVerdict.HOLDS_SOMEONE;
        }
        // A copy of the current version says nothing that the log does not, and vectors hold positions alone.
        if (unreferenced.size() == 0
                || VECTORS.matcher(Locations.name(unreferenced.origin())).matches()
                || MirrorLocations.versionOf(List.of(TableFolder.of(log.root())), unreferenced.location())
                        .equals(Optional.of(Long.toString(log.head().version())))) {
            return InspectionVerdict.CLEAN;
        }
        Storage all = log.reader().storage();
        Storage storage = unreferenced.version() == null
                ? all
                : all.at(new StoredVersion(
                        unreferenced.location(),
                        unreferenced.version(),
                        unreferenced.size(),
                        unreferenced.modified(),
                        false));
        byte[] start = new byte[(int) Math.min(MAGIC_BYTES, unreferenced.size())];
        storage.read(unreferenced.location(), 0, start, 0, start.length);
        boolean parquet = new String(start, UTF_8).equals("PAR1");
        if (LocalChecksums.isChecksum(start) && unreferenced.origin().endsWith(".crc")) {
            return InspectionVerdict.CLEAN;
        } else if (unreferenced.origin().contains(LogListing.FOLDER + "/")) {
            return decode(storage, () -> inLogFile(storage, parquet));
        } else if (parquet) {
            return decode(
                    storage,
                    () -> inRows(new RewriteEngine(storage).open(unreferenced.location(), unreferenced.size())));
        }
        // A bare number in a stream's checkpoint is nobody's id.
        boolean mayBeExport = unreferenced.kind() != UnreferencedFile.Kind.HIDDEN
                || unreferenced.origin().matches("(?is).*\\.(csv|tsv|jsonl?|ndjson|txt)");
        return UnreferencedFileSearch.asText(
                storage, unreferenced.location(), mayBeExport ? mentions::inExport : mentions::in);
    }

    private InspectionVerdict decode(Storage storage, BooleanSupplier holdsSomeone) {
        return UnreferencedFileSearch.judge(
                storage,
                unreferenced.location(),
                () -> holdsSomeone.getAsBoolean() ? InspectionVerdict.HOLDS_SOMEONE : InspectionVerdict.CLEAN,
                subjectMatcher.mentions()::in);
    }

    private boolean inLogFile(Storage storage, boolean parquet) {
        AtomicBoolean found = new AtomicBoolean();
        Consumer<LogAction> look = action -> found.compareAndSet(false, subjectMatcher.in(action));
        StoredFile file = new StoredFile(unreferenced.location(), unreferenced.size(), unreferenced.modified());
        if (parquet) {
            new LogDecoder(storage).readParquet(file, look);
        } else if (unreferenced.origin().contains(".json")) {
            new LogDecoder(storage).read(file, look);
        } else {
            String text = new String(storage.readAll(unreferenced.location()), UTF_8);
            return subjectMatcher.mentions().in(text) || subjectMatcher.inChecksum(DeltaLogJson.lenient(text));
        }
        return found.get();
    }

    private boolean inRows(ParquetFile file) {
        StoredLeaves leaves = new StoredLeaves(log.head().schema(), file.schema());
        FileMatches matches = new FileMatches();
        subjectMatcher
                .matchers()
                .forEach((key, matcher) ->
                        leaves.of(key).forEach(leaf -> new ColumnSearch(file, leaf).find(matcher, true, matches)));
        return !matches.isEmpty()
                || new UnreferencedFileSearch(subjectMatcher.search(), subjectMatcher.columns()).findsSomeone(file);
    }
}
