package io.dredge.storage;

import io.dredge.core.cleanup.Locations;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;

/** On a local disk, Hadoop keeps a hidden checksum beside each file, and refuses to read a file that differs from it. */
public final class LocalChecksums {
    private static final byte[] MAGIC = {'c', 'r', 'c', 0};
    private static final int CHUNK = 512;

    private LocalChecksums() {}

    public static boolean isChecksum(byte[] start) {
        return start.length >= MAGIC.length && Arrays.equals(start, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
    }

    /** Brings the checksum of a file that was written anew up to date, if it has one. */
    public static void update(Storage storage, String location, byte[] content) {
        Locations.checksum(location)
                .filter(checksum -> storage.stat(checksum).isPresent())
                .ifPresent(checksum -> {
                    ByteBuffer sums = ByteBuffer.allocate(
                                    MAGIC.length + Integer.BYTES * (1 + (content.length + CHUNK - 1) / CHUNK))
                            .put(MAGIC)
                            .putInt(CHUNK);
                    for (int at = 0; at < content.length; at += CHUNK) {
                        CRC32 sum = new CRC32();
                        sum.update(content, at, Math.min(CHUNK, content.length - at));
                        sums.putInt((int) sum.getValue());
                    }
                    storage.write(checksum, sums.array());
                });
    }
}
