package io.dredge.iceberg.erasure;

import io.dredge.tables.FileNumbers;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileContent;
import org.roaringbitmap.RoaringBitmap;

/**
 * What an erasure remembers of one manifest, as sets of {@link FileNumbers}. It reads the manifest again for the rest.
 *
 * @param live the keys of its live files
 * @param terms all {@linkplain #termsOf terms} of its live files
 * @param removed the keys of the files that it records as removed
 * @param doubtful those of them whose entries may show someone
 * @param traces its header, its partitions' summary in the list, or a live entry's bounds show someone
 */
record ManifestIndex(
        RoaringBitmap live, RoaringBitmap terms, RoaringBitmap removed, RoaringBitmap doubtful, boolean traces) {

    /** The texts by which a file can be looked up. Any data file has only its location. */
    static List<String> termsOf(IcebergReferencedFile file) {
        List<String> terms = new ArrayList<>(List.of(file.key()));
        if (file.vector() != null) {
            terms.add(file.location());
        }
        if (file.content() == FileContent.POSITION_DELETES) {
            String referenced = file.referencedFile();
            terms.add(referenced == null ? deletesInPartition(file.partition()) : deletesInFile(referenced));
        }
        file.equalityIds().forEach(column -> terms.add(deletesByColumn(column)));
        return terms;
    }

    static String deletesInFile(String location) {
        return "\0file " + location;
    }

    static String deletesInPartition(String partition) {
        return "\0partition " + partition;
    }

    static String deletesByColumn(int id) {
        return "\0column " + id;
    }
}
