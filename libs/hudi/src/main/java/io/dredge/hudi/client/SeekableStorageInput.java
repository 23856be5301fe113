package io.dredge.hudi.client;

import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import java.io.EOFException;
import java.time.Instant;
import org.apache.hadoop.fs.FSInputStream;

/** A seekable file that is read a window at a time, since Hudi reads headers byte by byte. */
final class SeekableStorageInput extends FSInputStream {
    private static final int WINDOW = 128 << 10;

    private final Storage storage;
    private final StoredFile file;
    private byte[] window = new byte[0];
    private long windowStart;
    private long position;

    SeekableStorageInput(Storage storage, StoredFile file) {
        this.storage = storage;
        this.file = file;
    }

    /** For a file that has been read whole. */
    SeekableStorageInput(Storage storage, String location, byte[] content) {
        this(storage, new StoredFile(location, content.length, Instant.EPOCH));
        window = content;
    }

    @Override
    public void seek(long target) throws EOFException {
        if (target < 0 || target > file.size()) {
            throw new EOFException(file.location() + " has no byte " + target);
        }
        position = target;
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
        return false;
    }

    @Override
    public int available() {
        return (int) Math.min(Integer.MAX_VALUE, file.size() - position);
    }

    @Override
    public int read() {
        if (available() == 0) {
            return -1;
        }
        int at = windowOffset();
        position++;
        return window[at] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        int count = Math.min(length, available());
        if (count == 0) {
            return length == 0 ? 0 : -1;
        }
        if (count >= WINDOW && window.length < file.size()) {
            storage.read(file.location(), position, into, offset, count);
            position += count;
            return count;
        }
        // Hudi's HFile reader takes a short read for a full one.
        for (int done = 0; done < count; ) {
            int at = windowOffset();
            int part = Math.min(count - done, window.length - at);
            System.arraycopy(window, at, into, offset + done, part);
            position += part;
            done += part;
        }
        return count;
    }

    private int windowOffset() {
        if (position < windowStart || position >= windowStart + window.length) {
            long start = Math.max(0, Math.min(position, file.size() - WINDOW));
            byte[] bytes = new byte[(int) Math.min(WINDOW, file.size() - start)];
            storage.read(file.location(), start, bytes, 0, bytes.length);
            window = bytes;
            windowStart = start;
        }
        return (int) (position - windowStart);
    }
}
