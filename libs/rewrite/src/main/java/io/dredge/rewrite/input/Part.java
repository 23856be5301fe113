package io.dredge.rewrite.input;

import io.dredge.rewrite.column.ChunkReader;
import io.dredge.rewrite.format.Footer.Chunk;
import io.dredge.rewrite.format.Footer.Group;
import io.dredge.rewrite.format.SourceFile;
import io.dredge.rewrite.model.Input;
import io.dredge.rewrite.schema.LeafMapping;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** One row group of an input. */
public final class Part {
    private final Input input;
    private final SourceFile file;
    private final Group group;
    private final List<LeafMapping> mappings;
    private final int kept;
    /** For each target leaf, where the last read that stopped short of the end did so. */
    private final Map<Integer, ChunkReader.Mark> marks = new ConcurrentHashMap<>();

    Part(Input input, SourceFile file, Group group, List<LeafMapping> mappings) {
        this.input = input;
        this.file = file;
        this.group = group;
        this.mappings = mappings;
        this.kept = keptBetween(group.firstRow(), group.endRow());
    }

    Input input() {
        return input;
    }

    SourceFile file() {
        return file;
    }

    Group group() {
        return group;
    }

    LeafMapping mapping(int leaf) {
        return mappings.get(leaf);
    }

    Map<Integer, ChunkReader.Mark> marks() {
        return marks;
    }

    int kept() {
        return kept;
    }

    int keptBetween(int from, int to) {
        return to - from - (int) input.removed().rangeCardinality(from, to);
    }

    /** A guess at the bytes that a target leaf takes once it is decoded. */
    long decodedSize(int leaf) {
        int source = mappings.get(leaf).source();
        if (source < 0) {
            return group.rows();
        }
        Chunk chunk = group.chunks().get(source);
        return chunk.uncompressedSize() + Long.BYTES * chunk.entries();
    }

    /** A first guess at the bytes that the remaining rows take in the output. */
    double weight(CompressionCodecName codec) {
        double size = 1;
        for (Chunk chunk : group.chunks()) {
            size += codec == CompressionCodecName.UNCOMPRESSED
                    ? Math.max(chunk.uncompressedSize(), chunk.pages().length())
                    : chunk.pages().length();
        }
        return size * kept / group.rows();
    }
}
