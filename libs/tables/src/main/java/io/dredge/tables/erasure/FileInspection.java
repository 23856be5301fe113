package io.dredge.tables.erasure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.LocalChecksums;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredVersion;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one file that a table does not name. Its first bytes say what it is, since its name may not. A format adds
 * the kinds of file that only it can read.
 */
public abstract class FileInspection {
    private static final int MAGIC_BYTES = 4;

    protected final UnreferencedFile file;
    /** Reads the file's own version, if it is an old one. */
    protected final Storage storage;

    private final SubjectMatcher subjects;
    private byte @Nullable [] start;

    protected FileInspection(SubjectMatcher subjects, Storage all, UnreferencedFile file) {
        this.subjects = subjects;
        this.file = file;
        storage = file.version() == null
                ? all
                : all.at(new StoredVersion(file.location(), file.version(), file.size(), file.modified(), false));
    }

    /** Decodes the file, if it is of a kind that only the format knows. */
    protected abstract Optional<InspectionVerdict> decodeOwn();

    /** Says where a Parquet file has the table's columns. */
    protected abstract ParquetColumns columnsOf(ParquetFile parquet);

    /** Whether the file's name shows that it holds no value which the search of the table has not seen. */
    protected boolean isHarmless() {
        return false;
    }

    /** Whether a data file shows someone outside the table's columns, in a way that only the format knows. */
    protected boolean inOwnColumns(StoredColumns columns) {
        return false;
    }

    /** Whether a bare word in the file's text can be an identifier. One in a stream's checkpoint is nobody's id. */
    protected boolean mayBeExport(boolean damaged) {
        return !damaged
                && (file.kind() != UnreferencedFile.Kind.HIDDEN
                        || file.origin().matches("(?is).*\\.(csv|tsv|jsonl?|ndjson|txt)"));
    }

    public InspectionVerdict verdict() {
        if (subjects.inPath(file.origin())) {
            return InspectionVerdict.HOLDS_SOMEONE;
        }
        if (file.size() == 0
                || isHarmless()
                || (file.origin().endsWith(".crc") && LocalChecksums.isChecksum(start()))) {
            return InspectionVerdict.CLEAN;
        }
        return UnreferencedFileSearch.judge(
                storage, file.location(), () -> decodeOwn().orElseGet(this::decode), inText(true));
    }

    protected final boolean startsWith(String magic) {
        return new String(start(), ISO_8859_1).startsWith(magic);
    }

    protected final UnreferencedFileSearch anyColumn() {
        return new UnreferencedFileSearch(subjects.search(), subjects.leafColumns());
    }

    protected static Optional<InspectionVerdict> decoded(boolean holdsSomeone) {
        return Optional.of(InspectionVerdict.of(holdsSomeone));
    }

    /** Decodes what any tool may have written. */
    private InspectionVerdict decode() {
        if (!startsWith("PAR1")) {
            return UnreferencedFileSearch.asText(storage, file.location(), inText(false));
        }
        ParquetColumns parquet = columnsOf(new RewriteEngine(storage).open(file.location(), file.size()));
        return InspectionVerdict.of(
                anyColumn().findsSomeone(parquet) || subjects.inHeader(parquet.header()) || inOwnColumns(parquet));
    }

    private Predicate<String> inText(boolean damaged) {
        return mayBeExport(damaged) ? subjects.mentions()::inExport : subjects.mentions()::in;
    }

    private byte[] start() {
        if (start == null) {
            start = new byte[(int) Math.min(MAGIC_BYTES, file.size())];
            storage.read(file.location(), 0, start, 0, start.length);
        }
        return start;
    }
}
