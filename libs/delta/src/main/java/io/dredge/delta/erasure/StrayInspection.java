package io.dredge.delta.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.cleanup.Copies;
import io.dredge.core.cleanup.Folder;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.erasure.Mentions;
import io.dredge.core.erasure.Stray;
import io.dredge.core.erasure.Verdict;
import io.dredge.delta.log.Action;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.Json;
import io.dredge.delta.log.Listing;
import io.dredge.delta.log.LocalChecksums;
import io.dredge.delta.log.LogDecoder;
import io.dredge.delta.schema.StoredLeaves;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.erasure.ColumnSearch;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.rewrite.erasure.StraySearch;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import io.dredge.storage.StoredVersion;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Decodes a file that the table does not name. Its first bytes say what it is, since its name may not. */
record StrayInspection(DeltaLog log, Wanted wanted, Stray stray) {
    private static final int MAGIC_BYTES = 4;
    private static final Pattern VECTORS = Pattern.compile("deletion_vector_[\\p{XDigit}-]{36}\\.bin");

    Verdict verdict() {
        Mentions mentions = wanted.mentions();
        if (mentions.in(stray.origin())) {
            return Verdict.HOLDS_SOMEONE;
        }
        // A copy of the current version says nothing that the log does not, and vectors hold positions alone.
        if (stray.size() == 0
                || VECTORS.matcher(Locations.name(stray.origin())).matches()
                || Copies.versionOf(List.of(Folder.of(log.root())), stray.location())
                        .equals(Optional.of(Long.toString(log.head().version())))) {
            return Verdict.CLEAN;
        }
        Storage all = log.reader().storage();
        Storage storage = stray.version() == null
                ? all
                : all.at(new StoredVersion(stray.location(), stray.version(), stray.size(), stray.modified(), false));
        byte[] start = new byte[(int) Math.min(MAGIC_BYTES, stray.size())];
        storage.read(stray.location(), 0, start, 0, start.length);
        boolean parquet = new String(start, UTF_8).equals("PAR1");
        if (LocalChecksums.isChecksum(start) && stray.origin().endsWith(".crc")) {
            return Verdict.CLEAN;
        } else if (stray.origin().contains(Listing.FOLDER + "/")) {
            return decode(storage, () -> inLogFile(storage, parquet));
        } else if (parquet) {
            return decode(storage, () -> inRows(new RewriteEngine(storage).open(stray.location(), stray.size())));
        }
        // A bare number in a stream's checkpoint is nobody's id.
        boolean mayBeExport =
                stray.kind() != Stray.Kind.HIDDEN || stray.origin().matches("(?is).*\\.(csv|tsv|jsonl?|ndjson|txt)");
        return StraySearch.asText(storage, stray.location(), mayBeExport ? mentions::inExport : mentions::in);
    }

    private Verdict decode(Storage storage, BooleanSupplier holdsSomeone) {
        return StraySearch.judge(
                storage,
                stray.location(),
                () -> holdsSomeone.getAsBoolean() ? Verdict.HOLDS_SOMEONE : Verdict.CLEAN,
                wanted.mentions()::in);
    }

    private boolean inLogFile(Storage storage, boolean parquet) {
        AtomicBoolean found = new AtomicBoolean();
        Consumer<Action> look = action -> found.compareAndSet(false, wanted.in(action));
        StoredFile file = new StoredFile(stray.location(), stray.size(), stray.modified());
        if (parquet) {
            new LogDecoder(storage).readParquet(file, look);
        } else if (stray.origin().contains(".json")) {
            new LogDecoder(storage).read(file, look);
        } else {
            String text = new String(storage.readAll(stray.location()), UTF_8);
            return wanted.mentions().in(text) || wanted.inChecksum(Json.lenient(text));
        }
        return found.get();
    }

    private boolean inRows(ParquetFile file) {
        StoredLeaves leaves = new StoredLeaves(log.head().schema(), file.schema());
        FileMatches matches = new FileMatches();
        wanted.matchers()
                .forEach((key, matcher) ->
                        leaves.of(key).forEach(leaf -> new ColumnSearch(file, leaf).find(matcher, true, matches)));
        return !matches.isEmpty() || new StraySearch(wanted.search(), wanted.columns()).findsSomeone(file);
    }
}
