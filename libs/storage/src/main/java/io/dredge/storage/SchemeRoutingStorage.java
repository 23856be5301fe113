package io.dredge.storage;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Local files and S3 as one storage, chosen by each location's scheme. */
public final class SchemeRoutingStorage extends ForwardingStorage implements AutoCloseable {
    private final LocalStorage local = new LocalStorage();
    private final @Nullable S3Storage s3;

    private SchemeRoutingStorage(@Nullable S3Storage s3) {
        this.s3 = s3;
    }

    /** Without settings, it serves local files only. */
    public static SchemeRoutingStorage open(@Nullable S3Settings settings) {
        return open(settings, S3WriteOptions.NONE);
    }

    public static SchemeRoutingStorage open(@Nullable S3Settings settings, S3WriteOptions options) {
        return new SchemeRoutingStorage(settings == null ? null : S3Storage.connect(settings, options));
    }

    @Override
    protected Storage target(Operation operation, String location) {
        if (LocalStorage.serves(location)) {
            return local;
        }
        if (!S3Location.isS3(location)) {
            throw new DredgeException(
                    ErrorCode.INVALID_LOCATION,
                    "'" + location + "' is not a location: use s3://bucket/key, file:///path or an absolute path");
        }
        if (s3 == null) {
            throw new DredgeException(
                    ErrorCode.INVALID_LOCATION, "Cannot reach " + location + ": S3 is not configured (dredge.s3.*)");
        }
        return s3;
    }

    @Override
    public void close() {
        if (s3 != null) {
            s3.close();
        }
    }
}
