package io.dredge.storage;

import java.io.InputStream;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Files, named by location: {@code s3://bucket/key}, {@code file:///path} or a bare absolute path. Safe for many
 * threads. Failures are {@link io.dredge.core.error.DredgeException}s that name the file.
 */
public interface Storage {
    Optional<StoredFile> stat(String location);

    /** Reads exactly {@code length} bytes. A file that ends sooner is corrupt. */
    void read(String location, long offset, byte[] into, int at, int length);

    byte[] readAll(String location);

    /** Streams from {@code offset} to the end. */
    InputStream open(String location, long offset);

    Upload create(String location);

    default void write(String location, byte[] content) {
        try (Upload upload = create(location)) {
            upload.write(content, 0, content.length);
            upload.finish();
        }
    }

    /** Writes atomically unless the file exists, and says whether this call's content is what the file holds. */
    boolean writeIfAbsent(String location, byte[] content);

    /** Every file below a folder, lazily and in no fixed order. The caller closes the stream. */
    Stream<StoredFile> list(String folder);

    void move(String from, String to);

    /** Deletes files, and returns those that remain with the cause. A missing file counts as deleted. */
    Map<String, String> delete(Collection<String> locations);
}
