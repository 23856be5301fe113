package io.dredge.tables.erasure;

import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.SearchScope;
import io.dredge.storage.Storage;
import java.util.List;
import java.util.Optional;

/**
 * What a format tells the identity filters about one search. A filter counts only while the {@link #reading} and its
 * file's {@link Description} stay the same, so between them they must hold all the metadata that a scan depends on.
 */
public interface FilterableFiles<F> {
    /**
     * @param locations the files that are scanned together
     * @param entry what the table's metadata says of them, as far as a scan uses it
     * @param current their rows are in the main branch's current version. This may change while a filter counts.
     */
    record Description(List<String> locations, String entry, boolean current) {}

    IdentitySearch search();

    SearchScope scope();

    Storage storage();

    /** Only the files in these folders have filters. */
    List<TableFolder> folders();

    /** How the table finds the declared columns in a file, and which values it gives them where they are not stored. */
    String reading();

    /** Empty for a file that has to be read whatever it holds, such as one whose entry shows someone. */
    Optional<Description> describe(F file);

    /** A search of the same table that trusts no statistics. It makes no storage call until it scans. */
    GroupedSearch<F> thoroughSearch(IdentitySearch search);
}
