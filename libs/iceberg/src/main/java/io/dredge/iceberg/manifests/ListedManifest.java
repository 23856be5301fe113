package io.dredge.iceberg.manifests;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;

/**
 * A manifest, as a manifest list describes it.
 *
 * @param liveFiles how many it has at least, since old lists have no counts
 * @param partitionBounds the lower and then the upper bound of each partition field
 */
public record ListedManifest(
        String location,
        long bytes,
        int specId,
        long sequence,
        long addedBy,
        @Nullable Long firstRowId,
        long liveFiles,
        List<@Nullable ByteBuffer> partitionBounds) {
    static final int SUMMARIES = ManifestFile.PARTITION_SUMMARIES.fieldId();
    static final int LOWER_BOUND = 510;
    static final int UPPER_BOUND = 511;

    /** A manifest that no list describes. */
    public static ListedManifest at(String location, long bytes) {
        return new ListedManifest(location, bytes, 0, 0, 0, null, 0, List.of());
    }

    /** Leaves out the partition bounds. */
    public static ListedManifest of(ManifestFile manifest) {
        return new ListedManifest(
                manifest.path(),
                manifest.length(),
                manifest.partitionSpecId(),
                manifest.sequenceNumber(),
                Objects.requireNonNull(manifest.snapshotId(), "The manifest belongs to no snapshot"),
                manifest.firstRowId(),
                liveFiles(manifest),
                List.of());
    }

    static long liveFiles(ManifestFile manifest) {
        return Objects.requireNonNullElse(manifest.addedFilesCount(), 0)
                + (long) Objects.requireNonNullElse(manifest.existingFilesCount(), 0);
    }

    public static List<ListedManifest> parseList(String location, byte[] content, boolean withBounds) {
        AvroStructReader rows = AvroStructReader.open(location, content, id -> withBounds || id != SUMMARIES);
        List<ListedManifest> manifests = new ArrayList<>();
        for (AvroStruct row = rows.next(); row != null; row = rows.next()) {
            manifests.add(of(location, row));
        }
        return manifests;
    }

    static ListedManifest of(String list, AvroStruct row) {
        if (!(row.value(ManifestFile.PATH.fieldId()) instanceof CharSequence path)
                || path.toString().isEmpty()) {
            throw AvroStructReader.damaged(list, "an entry names no file", null);
        }
        List<@Nullable ByteBuffer> bounds = new ArrayList<>(0);
        if (row.value(SUMMARIES) instanceof List<?> summaries) {
            for (Object summary : summaries) {
                bounds.add((ByteBuffer) ((AvroStruct) summary).value(LOWER_BOUND));
                bounds.add((ByteBuffer) ((AvroStruct) summary).value(UPPER_BOUND));
            }
        }
        return new ListedManifest(
                path.toString(),
                row.number(ManifestFile.LENGTH.fieldId(), 0),
                (int) row.number(ManifestFile.SPEC_ID.fieldId(), 0),
                row.number(ManifestFile.SEQUENCE_NUMBER.fieldId(), 0),
                row.number(ManifestFile.SNAPSHOT_ID.fieldId(), 0),
                row.number(ManifestFile.FIRST_ROW_ID.fieldId()),
                row.number(ManifestFile.ADDED_FILES_COUNT.fieldId(), 0)
                        + row.number(ManifestFile.EXISTING_FILES_COUNT.fieldId(), 0),
                bounds);
    }

    /** @param test takes a partition field's position in its spec, and one of its bounds */
    public boolean hasPartitionBound(BiPredicate<Integer, ByteBuffer> test) {
        for (int at = 0; at < partitionBounds.size(); at++) {
            ByteBuffer bound = partitionBounds.get(at);
            if (bound != null && test.test(at / 2, bound.duplicate())) {
                return true;
            }
        }
        return false;
    }
}
