package io.dredge.tables.erasure;

import io.dredge.core.erasure.IdentityFormat;
import io.dredge.core.erasure.LookupKeyConsumer;
import io.dredge.tables.erasure.FilterFingerprints.Fingerprint;
import java.util.Arrays;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.jspecify.annotations.Nullable;

/** Makes one file's filter from the keys that a scan looks up, in bounded memory. */
final class FilterWriter implements LookupKeyConsumer {
    /** Leaves room for the row that stores the filter, within 2% of the file. */
    private static final double SHARE_OF_FILE = 0.016;

    /** With this many, one look-up in 100 is a false positive. A file of little else than identities exceeds its share. */
    private static final int LEAST_BITS_PER_KEY = 11;

    /** With this many, about one look-up in 200,000 is, so a batch of thousands still rules most files out. */
    private static final int MOST_BITS_PER_KEY = 48;

    private static final int TRAILER_AND_ONE_BLOCK = 64;
    private static final int LONGEST = 16 << 20;
    private static final int MOST_PENDING = 1 << 19;

    private final FilterCrypto crypto;
    private final long fileBytes;
    private long[] pending = new long[256];
    private int count;
    private long formats;
    private boolean incomplete;

    private @Nullable FilterLayout layout;
    private byte[][] bits = {};
    private BlockSplitBloomFilter[] segments = {};

    FilterWriter(FilterCrypto crypto, long fileBytes) {
        this.crypto = crypto;
        this.fileBytes = fileBytes;
    }

    @Override
    public synchronized void accept(String type, IdentityFormat format, String key) {
        formats |= FilterLayout.bitOf(format);
        long hash = FilterCrypto.plainHash(type, key);
        if (count > 0 && pending[count - 1] == hash) {
            return;
        }
        if (count == pending.length) {
            makeRoom();
        }
        pending[count++] = hash;
    }

    @Override
    public synchronized void markIncomplete() {
        incomplete = true;
    }

    /** It is empty if no filter can answer for the file. */
    synchronized byte[] finish(long rows, Fingerprint fingerprint) {
        if (incomplete) {
            return new byte[0];
        }
        if (layout == null) {
            dropRepeats();
        }
        return flush(count).write(bits, rows, formats, fingerprint, crypto.newMac());
    }

    private void makeRoom() {
        if (count < MOST_PENDING) {
            pending = Arrays.copyOf(pending, 2 * count);
            return;
        }
        if (layout == null) {
            dropRepeats();
        }
        if (count > MOST_PENDING / 2) {
            // The rest of the file is unknown, so the filter gets the file's whole share.
            flush(Integer.MAX_VALUE);
        }
    }

    private void dropRepeats() {
        Arrays.sort(pending, 0, count);
        int distinct = 0;
        for (int at = 0; at < count; at++) {
            if (distinct == 0 || pending[distinct - 1] != pending[at]) {
                pending[distinct++] = pending[at];
            }
        }
        count = distinct;
    }

    /** @param mostKeys how many the file can have in all, which matters only the first time */
    private FilterLayout flush(long mostKeys) {
        if (layout == null) {
            long least = TRAILER_AND_ONE_BLOCK + (long) count * LEAST_BITS_PER_KEY / Byte.SIZE;
            long most = TRAILER_AND_ONE_BLOCK + mostKeys * MOST_BITS_PER_KEY / Byte.SIZE;
            long wanted = Math.max(least, Math.min(most, (long) (fileBytes * SHARE_OF_FILE)));
            layout = FilterLayout.ofAbout((int) Math.min(LONGEST, wanted));
            bits = new byte[layout.segments()][];
            segments = new BlockSplitBloomFilter[bits.length];
            for (int index = 0; index < bits.length; index++) {
                bits[index] = layout.newBits();
                // Unlike the constructor that takes a size, this one does not round up to a power of two.
                segments[index] = new BlockSplitBloomFilter(bits[index]);
            }
        }
        crypto.applyKey(pending, count);
        for (int at = 0; at < count; at++) {
            segments[layout.segmentOf(pending[at])].insertHash(pending[at]);
        }
        count = 0;
        return layout;
    }
}
