package io.dredge.tables.erasure;

import io.dredge.core.erasure.IdentityFormat;
import io.dredge.tables.erasure.FilterFingerprints.Fingerprint;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.Mac;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;

/**
 * How a file's filter is stored: as segments of equal length, each of which is a split-block Bloom filter for its share
 * of the hashes. A segment can be verified alone, so a search for one person reads a few kilobytes of any filter.
 *
 * <p>A segment has the Bloom filter's bits, the file's count of rows (8 bytes), one bit for each {@link IdentityFormat}
 * among the file's keys (8 bytes), and a tag (16 bytes).
 *
 * @param length of the whole filter, in bytes
 */
record FilterLayout(int length) {
    private static final int BLOCK = 32;
    private static final int LONGEST_SEGMENT = 64 * BLOCK;
    private static final int TAG = 16;
    private static final int TRAILER = 2 * Long.BYTES + TAG;

    /** For one thread. */
    record Segment(BlockSplitBloomFilter bloom, long rows, long formats) {
        boolean mayHold(IdentityFormat format, long keyedHash) {
            return (formats & bitOf(format)) != 0 && bloom.findHash(keyedHash);
        }
    }

    static FilterLayout ofAbout(int bytes) {
        int blocks = Math.max(2, bytes / BLOCK);
        int segments = divideUp(blocks * BLOCK, LONGEST_SEGMENT);
        return new FilterLayout(segments * divideUp(blocks, segments) * BLOCK);
    }

    static long bitOf(IdentityFormat format) {
        return 1L << format.ordinal();
    }

    boolean isValid() {
        return length > TRAILER && equals(ofAbout(length));
    }

    int segments() {
        return divideUp(length, LONGEST_SEGMENT);
    }

    int segmentLength() {
        return length / segments();
    }

    /** The Bloom filter picks a block by the highest bits of a hash, and the bits within it by the lower half. */
    int segmentOf(long keyedHash) {
        return (int) ((keyedHash >>> Integer.SIZE) % segments());
    }

    /** The Bloom filter's bits for one segment. */
    byte[] newBits() {
        return new byte[segmentLength() - TRAILER];
    }

    byte[] write(byte[][] bits, long rows, long formats, Fingerprint fingerprint, Mac mac) {
        ByteBuffer filter = ByteBuffer.allocate(length);
        for (int index = 0; index < bits.length; index++) {
            int start = filter.position();
            filter.put(bits[index]).putLong(rows).putLong(formats);
            filter.put(tag(filter.array(), start, index, fingerprint, mac));
        }
        return filter.array();
    }

    /** Empty unless the bytes at {@code start} are that segment of the filter with this fingerprint, undamaged. */
    Optional<Segment> read(byte[] bytes, int start, int index, Fingerprint fingerprint, Mac mac) {
        int end = start + segmentLength();
        if (end > bytes.length
                || !MessageDigest.isEqual(
                        Arrays.copyOfRange(bytes, end - TAG, end), tag(bytes, start, index, fingerprint, mac))) {
            return Optional.empty();
        }
        ByteBuffer trailer = ByteBuffer.wrap(bytes, end - TRAILER, TRAILER);
        return Optional.of(new Segment(
                new BlockSplitBloomFilter(Arrays.copyOfRange(bytes, start, end - TRAILER)),
                trailer.getLong(),
                trailer.getLong()));
    }

    private byte[] tag(byte[] bytes, int start, int index, Fingerprint fingerprint, Mac mac) {
        mac.update(fingerprint.bytes());
        mac.update(ByteBuffer.allocate(Long.BYTES).putInt(length).putInt(index).array());
        mac.update(bytes, start, segmentLength() - TAG);
        return Arrays.copyOf(mac.doFinal(), TAG);
    }

    private static int divideUp(int dividend, int divisor) {
        return (dividend - 1) / divisor + 1;
    }
}
