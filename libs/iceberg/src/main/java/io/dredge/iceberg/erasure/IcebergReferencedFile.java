package io.dredge.iceberg.erasure;

import static java.util.Objects.requireNonNullElse;

import io.dredge.iceberg.files.DeleteEntry;
import io.dredge.iceberg.manifests.ManifestEntry;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.generic.GenericData;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * A data file, delete file or deletion vector that some snapshot reads.
 *
 * @param partition the same for files of one partition, and perhaps for others
 * @param owner the identity that the partition belongs to, if any
 * @param constants the identity columns that the partition fixes
 * @param mayHold its bounds do not rule a match out
 */
record IcebergReferencedFile(
        String location,
        long size,
        long rows,
        FileContent content,
        FileFormat format,
        long addedBy,
        long sequence,
        @Nullable Long firstRowId,
        String partition,
        int owner,
        Map<Integer, String> constants,
        boolean mayHold,
        List<Integer> equalityIds,
        @Nullable String referencedFile,
        @Nullable Span vector) {

    /** Where a deletion vector lies in its file. */
    record Span(long offset, long length) {
        static @Nullable Span of(ContentFile<?> file) {
            return file instanceof DeleteFile deletes && ContentFileUtil.isDV(deletes)
                    ? new Span(
                            requireNonNullElse(deletes.contentOffset(), 0L),
                            requireNonNullElse(deletes.contentSizeInBytes(), 0L))
                    : null;
        }
    }

    static IcebergReferencedFile of(ManifestEntry entry, IcebergSubjectMatcher subjectMatcher) {
        ContentFile<?> file = entry.file();
        Map<Integer, @Nullable Object> partition = entry.partitionValues();
        return new IcebergReferencedFile(
                file.location(),
                file.fileSizeInBytes(),
                file.recordCount(),
                file.content(),
                file.format(),
                entry.snapshotId(),
                requireNonNullElse(file.fileSequenceNumber(), entry.manifest().sequence()),
                file.firstRowId(),
                // A float that was promoted to a double prints differently.
                partition.values().stream()
                        .filter(value -> value != null && !(value instanceof Float || value instanceof Double))
                        .map(GenericData.get()::toString)
                        .collect(Collectors.joining("/"))
                        .intern(),
                subjectMatcher.ownerOf(partition),
                subjectMatcher.constants(partition),
                subjectMatcher.mayLieWithin(
                        requireNonNullElse(file.lowerBounds(), Map.of()),
                        requireNonNullElse(file.upperBounds(), Map.of())),
                requireNonNullElse(file.equalityFieldIds(), List.of()),
                entry.referencedFile(),
                Span.of(file));
    }

    /** As {@link DeleteEntry#id(ContentFile)} gives it. */
    String key() {
        return vector == null ? location : asDeletes().id();
    }

    DeleteEntry asDeletes() {
        return new DeleteEntry(
                location,
                format,
                rows,
                sequence,
                equalityIds,
                referencedFile,
                vector == null ? 0 : vector.offset(),
                vector == null ? size : vector.length());
    }

    boolean isData() {
        return content == FileContent.DATA;
    }
}
