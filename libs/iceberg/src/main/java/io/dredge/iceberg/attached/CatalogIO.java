package io.dredge.iceberg.attached;

import io.dredge.core.error.DredgeException;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.Storage;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * How Iceberg's catalog clients reach metadata files. They build it from its class name, so each call brings its storage
 * along on the calling thread. A client retries every failed read but a {@link NotFoundException} for minutes, which is
 * why the exceptions here are of that kind.
 */
public final class CatalogIO implements FileIO {
    private static final ThreadLocal<Storage> STORAGE = new ThreadLocal<>();

    /** Says which file a client was about to read, which is all that a poll needs to know. */
    static final class Pointer extends NotFoundException {
        final String location;

        private Pointer(String location) {
            super("The metadata file was not read");
            this.location = location;
        }
    }

    /** Outside such a call, a read throws {@link Pointer}. */
    static <T> T using(Storage storage, Supplier<T> call) {
        STORAGE.set(storage);
        try {
            return call.get();
        } finally {
            STORAGE.remove();
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        Storage storage = STORAGE.get();
        if (storage == null) {
            throw new Pointer(location);
        }
        try {
            return new InMemoryInputFile(location, storage.readAll(location));
        } catch (DredgeException e) {
            throw new NotFoundException(e, "The metadata file cannot be read");
        }
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new StorageFileIO(Objects.requireNonNull(STORAGE.get())).newOutputFile(location);
    }

    /** A client would delete old metadata files that another branch may need. Expiry removes them after its checks. */
    @Override
    public void deleteFile(String location) {}

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }
}
