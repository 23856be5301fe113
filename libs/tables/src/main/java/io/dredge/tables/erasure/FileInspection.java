package io.dredge.tables.erasure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.LocalChecksums;
import io.dredge.storage.Storage;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Decodes one file that a table does not name. A format adds the kinds of file that only it can read. */
public abstract class FileInspection<M extends SubjectMatcher> {
    protected final M subjects;
    protected final UnreferencedFile file;
    /** Reads the file's own version, if it is an old one. */
    protected final Storage storage;

    private final UnreferencedContent content;

    protected FileInspection(M subjects, Storage all, UnreferencedFile file) {
        this.subjects = subjects;
        this.file = file;
        content = new UnreferencedContent(all, file);
        storage = content.storage();
    }

    /** Decodes the file. The verdict is empty for a file of no known kind, which is then searched as text. */
    protected abstract Optional<InspectionVerdict> decode();

    /** Whether the file's name shows that it holds no value which the search of the table has not seen. */
    protected boolean isHarmless() {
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
                || (file.origin().endsWith(".crc")
                        && LocalChecksums.isChecksum(content.magic().getBytes(ISO_8859_1)))) {
            return InspectionVerdict.CLEAN;
        }
        return content.decode(() -> decode().orElseGet(() -> content.searchText(inText(false))), inText(true));
    }

    protected final boolean startsWith(String magic) {
        return content.magic().startsWith(magic);
    }

    protected final UnreferencedFileSearch anyColumn() {
        return new UnreferencedFileSearch(subjects.search(), subjects.leafColumns());
    }

    /**
     * Decodes the file if it is Parquet, which any tool may have written.
     *
     * @param columns says where it has the table's columns
     * @param inOwnColumns whether it shows someone outside them, in a way that only the format knows
     */
    protected final Optional<InspectionVerdict> asParquet(
            Function<ParquetFile, ParquetColumns> columns, Predicate<StoredColumns> inOwnColumns) {
        if (!startsWith("PAR1")) {
            return Optional.empty();
        }
        ParquetColumns parquet = columns.apply(content.asParquet());
        return decoded(
                anyColumn().findsSomeone(parquet) || subjects.inHeader(parquet.header()) || inOwnColumns.test(parquet));
    }

    protected static Optional<InspectionVerdict> decoded(boolean holdsSomeone) {
        return Optional.of(InspectionVerdict.of(holdsSomeone));
    }

    private Predicate<String> inText(boolean damaged) {
        return mayBeExport(damaged) ? subjects.mentions()::inExport : subjects.mentions()::in;
    }
}
