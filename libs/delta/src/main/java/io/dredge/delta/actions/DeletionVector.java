package io.dredge.delta.actions;

import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a deletion vector is kept. One file can hold many. */
public record DeletionVector(
        String storageType, String pathOrInlineDv, @Nullable Integer offset, int sizeInBytes, long cardinality) {
    String id() {
        return storageType + pathOrInlineDv + (offset == null ? "" : "@" + offset);
    }

    /** The file that holds it, unless it is written in the log itself. */
    public Optional<String> location(String root) {
        if (storageType.equals(DeletionVectorDescriptor.INLINE_DV_MARKER)) {
            return Optional.empty();
        }
        if (storageType.equals(DeletionVectorDescriptor.PATH_DV_MARKER)) {
            return Optional.of(LogPaths.resolve(root, pathOrInlineDv));
        }
        int split = pathOrInlineDv.length() - Base85Codec.ENCODED_UUID_LENGTH;
        if (!storageType.equals(DeletionVectorDescriptor.UUID_DV_MARKER) || split < 0) {
            throw new DredgeException(
                    ErrorCode.CORRUPT_FILE, "The log of " + root + " names a deletion vector in an unknown way");
        }
        String folder = split == 0 ? "" : pathOrInlineDv.substring(0, split) + "/";
        return Optional.of(root + "/" + folder + "deletion_vector_"
                + Base85Codec.decodeUUID(pathOrInlineDv.substring(split)) + ".bin");
    }

    public DeletionVectorDescriptor descriptor() {
        return new DeletionVectorDescriptor(
                storageType, pathOrInlineDv, Optional.ofNullable(offset), sizeInBytes, cardinality);
    }
}
