package io.dredge.iceberg.storage;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.storage.Storage;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** A file read in windows, so that a manifest or a small data file costs one request. */
final class StorageInputFile implements InputFile {
    static final long UNKNOWN_LENGTH = -1;
    private static final int WINDOW = 2 << 20;

    private final Storage storage;
    private final String location;
    private long length;

    StorageInputFile(Storage storage, String location, long length) {
        this.storage = storage;
        this.location = location;
        this.length = length;
    }

    @Override
    public long getLength() {
        if (length == UNKNOWN_LENGTH) {
            length = storage.stat(location)
                    .orElseThrow(() -> new NotFoundException("%s does not exist", location))
                    .size();
        }
        return length;
    }

    @Override
    public SeekableInputStream newStream() {
        // Metadata files and manifest lists come with no length and are read whole: asking for it would double the
        // requests.
        if (length == UNKNOWN_LENGTH && (location.endsWith(".json") || location.endsWith(".avro"))) {
            byte[] whole = found(() -> storage.readAll(location));
            length = whole.length;
            return new Windows(whole, whole.length);
        }
        return new Windows(new byte[(int) Math.min(WINDOW, getLength())], 0);
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public boolean exists() {
        return storage.stat(location).isPresent();
    }

    /** Iceberg retries every failed read of metadata but this one. */
    private static <T> T found(Supplier<T> read) {
        try {
            return read.get();
        } catch (DredgeException e) {
            throw e.code() == ErrorCode.FILE_NOT_FOUND ? new NotFoundException(e, "%s", e.getMessage()) : e;
        }
    }

    private final class Windows extends SeekableInputStream {
        private final byte[] window;
        private long start;
        private int filled;
        private long position;

        Windows(byte[] window, int filled) {
            this.window = window;
            this.filled = filled;
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void seek(long to) {
            position = to;
        }

        @Override
        public int read() {
            return buffered() == 0 ? -1 : window[(int) (position++ - start)] & 0xff;
        }

        @Override
        public int read(byte[] into, int at, int wanted) {
            if (wanted == 0) {
                return 0;
            }
            int count = Math.min(wanted, buffered());
            if (count == 0) {
                return -1;
            }
            System.arraycopy(window, (int) (position - start), into, at, count);
            position += count;
            return count;
        }

        private int buffered() {
            if (position >= length) {
                return 0;
            }
            if (position < start || position >= start + filled) {
                // A window near the end reaches back, as a footer's length is read before the footer.
                long from = Math.min(position, length - window.length);
                filled = 0;
                filled = found(() -> {
                    storage.read(location, from, window, 0, window.length);
                    return window.length;
                });
                start = from;
            }
            return (int) (start + filled - position);
        }
    }
}
