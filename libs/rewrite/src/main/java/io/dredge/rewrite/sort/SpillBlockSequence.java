package io.dredge.rewrite.sort;

import io.dredge.rewrite.encoding.ByteSink;
import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.format.ByteSlice;
import io.dredge.rewrite.format.Codecs;
import io.dredge.rewrite.resources.LargePagePermit;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Blocks in the spill, to be read in the order they were written. Each is framed by its length and checksum, and is
 * compressed if it goes to disk.
 */
record SpillBlockSequence(SpillStore spill, List<SpillStore.Extent> extents) {
    private static final int EXTENT = 512 << 10;

    // A frame: its own length, the body's checksum, the size before compression or else zero, and the body.
    private static final int CHECKSUM = 4;
    private static final int RAW_SIZE = 8;
    private static final int BODY = 12;

    private static final ThreadLocal<ByteSink> COMPRESSED = ThreadLocal.withInitial(ByteSink::new);

    /** Where a frame starts. Its length is zero until the frame before it has told it. */
    record Position(int extent, int offset, int length) {
        static final Position START = new Position(0, 0, 0);
    }

    /** Replaces the content of {@code block}, and returns the position of the next. */
    Position read(Position at, ByteSink block) {
        SpillStore.Extent extent = extents.get(at.extent());
        ByteSink frame = COMPRESSED.get();
        int length = at.length();
        if (length == 0) {
            frame.resize(Integer.BYTES);
            spill.read(extent, at.offset(), frame);
            length = Bytes.getInt(frame.array(), 0);
        }
        int left = extent.length() - at.offset();
        requireIntact(length >= BODY && length <= left);
        frame.resize(Math.min(left, length + Integer.BYTES));
        spill.read(extent, at.offset(), frame);
        requireIntact(checksum(frame, 0, length) == Bytes.getInt(frame.array(), CHECKSUM));
        int size = Bytes.getInt(frame.array(), RAW_SIZE);
        ByteSlice body = new ByteSlice(frame.array(), BODY, length - BODY);
        block.resize(0);
        if (size == 0) {
            block.write(body.array(), body.offset(), body.length());
        } else {
            Codecs.decompress(CompressionCodecName.SNAPPY, body, size, block);
        }
        Position next = length == left
                ? new Position(at.extent() + 1, 0, 0)
                : new Position(at.extent(), at.offset() + length, Bytes.getInt(frame.array(), length));
        frame.clear(LargePagePermit.LARGE);
        return next;
    }

    private void requireIntact(boolean intact) {
        if (!intact) {
            throw spill.failure("what was read back differs from what was written", null);
        }
    }

    private static int checksum(ByteSink frames, int start, int length) {
        return new ByteSlice(frames.array(), start + RAW_SIZE, length - RAW_SIZE).crc();
    }

    static final class Writer {
        private final SpillStore spill;
        private final List<SpillStore.Extent> extents = new ArrayList<>();
        private final ByteSink frames = new ByteSink();
        private boolean compressible = true;

        Writer(SpillStore spill) {
            this.spill = spill;
        }

        void add(ByteSink block) {
            ByteSink body = block;
            if (compressible && spill.isOnDisk()) {
                body = COMPRESSED.get();
                Codecs.compress(CompressionCodecName.SNAPPY, OptionalInt.empty(), block, body);
                compressible = body.size() < block.size() - block.size() / 8;
            }
            int start = frames.extend(BODY);
            frames.write(body.array(), 0, body.size());
            Bytes.putInt(frames.array(), start, BODY + body.size());
            Bytes.putInt(frames.array(), start + RAW_SIZE, body == block ? 0 : block.size());
            Bytes.putInt(frames.array(), start + CHECKSUM, checksum(frames, start, BODY + body.size()));
            COMPRESSED.get().clear(LargePagePermit.LARGE);
            if (frames.size() >= EXTENT) {
                flush();
            }
        }

        private void flush() {
            extents.add(spill.put(frames));
            frames.resize(0);
            compressible = true;
        }

        SpillBlockSequence finish() {
            if (frames.size() > 0) {
                flush();
            }
            return new SpillBlockSequence(spill, List.copyOf(extents));
        }
    }
}
