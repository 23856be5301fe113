package io.dredge.iceberg.files;

import java.util.List;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to read a delete file or deletion vector, in a form that survives JSON.
 *
 * @param equalityIds empty for position deletes
 * @param dataFile the one data file that its positions are in, if the manifest says so
 * @param offset where a vector starts in its file, and otherwise zero
 * @param length the vector's size, and otherwise the file's
 */
public record DeleteEntry(
        String location,
        FileFormat format,
        long rows,
        long sequence,
        List<Integer> equalityIds,
        @Nullable String dataFile,
        long offset,
        long length) {

    public DeleteEntry {
        equalityIds = List.copyOf(equalityIds);
    }

    /** From a manifest's entry, which needs its bounds for {@code dataFile} to be known. */
    public static DeleteEntry of(DeleteFile file) {
        boolean vector = ContentFileUtil.isDV(file);
        return new DeleteEntry(
                file.location(),
                file.format(),
                file.recordCount(),
                file.dataSequenceNumber(),
                file.content() == FileContent.EQUALITY_DELETES ? file.equalityFieldIds() : List.of(),
                ContentFileUtil.referencedDataFileLocation(file),
                vector ? file.contentOffset() : 0,
                vector ? file.contentSizeInBytes() : file.fileSizeInBytes());
    }

    /** Tells files apart, also the vectors that share one. Any other file's id is its location. */
    public String id() {
        return vector() ? location + "#" + offset : location;
    }

    /** Also of a data file, and of a file that is not in a manifest yet. */
    public static String id(ContentFile<?> file) {
        return file instanceof DeleteFile deletes && ContentFileUtil.isDV(deletes)
                ? file.location() + "#" + Objects.requireNonNullElse(deletes.contentOffset(), 0L)
                : file.location();
    }

    public boolean byEquality() {
        return !equalityIds.isEmpty();
    }

    public boolean vector() {
        return format == FileFormat.PUFFIN;
    }
}
