package io.dredge.worker.erasure;

import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.storage.ArchivedObjects;
import io.dredge.storage.Storage;
import io.dredge.tables.erasure.UnreferencedContent;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Tells whether an unreferenced file holds someone. In a file that is not the table's own, a bare number means nothing.
 */
final class UnreferencedFileInspector {
    /** How Parquet, Avro and ORC begin. */
    private static final Pattern WITH_COLUMNS = Pattern.compile("PAR1|Obj\1|ORC\\P{Print}");

    private final Storage storage;
    private final Function<UnreferencedFile, InspectionVerdict> format;
    private final SubjectTextMatcher people;

    UnreferencedFileInspector(Storage storage, Erasable table, IdentitySearch search) {
        this(storage, search.subjects(), file -> table.inspect(search, file));
    }

    /** @param format judges as {@link Erasable#inspect} does */
    UnreferencedFileInspector(
            Storage storage, SubjectIdentities subjects, Function<UnreferencedFile, InspectionVerdict> format) {
        this.storage = storage;
        this.format = format;
        people = new SubjectTextMatcher(subjects);
    }

    InspectionVerdict inspect(UnreferencedFile file) {
        try {
            return file.kind() == UnreferencedFile.Kind.FOREIGN ? inspectForeign(file) : format.apply(file);
        } catch (RuntimeException e) {
            if (ArchivedObjects.caused(e)) {
                return InspectionVerdict.UNDECODABLE;
            }
            if (e instanceof DredgeException known && known.code() == ErrorCode.FILE_NOT_FOUND) {
                return InspectionVerdict.CLEAN;
            }
            throw e;
        }
    }

    private InspectionVerdict inspectForeign(UnreferencedFile file) {
        InspectionVerdict byPath = format.apply(asHidden(file, 0));
        if (byPath != InspectionVerdict.CLEAN || file.size() == 0) {
            return byPath;
        }
        UnreferencedContent content = new UnreferencedContent(storage, file);
        // A number in a column that has an identity column's name is no bare number.
        return WITH_COLUMNS.matcher(content.magic()).matches()
                ? format.apply(asHidden(file, file.size()))
                : content.searchText(people::distinctlyIn);
    }

    private static UnreferencedFile asHidden(UnreferencedFile file, long size) {
        return new UnreferencedFile(
                file.location(), file.origin(), file.version(), size, file.modified(), UnreferencedFile.Kind.HIDDEN);
    }
}
