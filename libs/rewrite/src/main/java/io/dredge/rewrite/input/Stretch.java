package io.dredge.rewrite.input;

import java.util.List;

/**
 * Consecutive rows of the inputs.
 *
 * @param rows without the removed ones
 * @param weight a first guess at their bytes in the output
 */
public record Stretch(List<Segment> segments, int rows, double weight) {
    /** The rows of a part from one position in its file up to another. */
    record Segment(Part part, int from, int to) {
        boolean isWhole() {
            return to - from == part.group().rows();
        }
    }

    /** A guess at the bytes that each of the target's leaves takes once it is decoded. */
    public long[] decodedSizes(int leaves) {
        long[] sizes = new long[leaves];
        for (Segment segment : segments) {
            double share = (double) (segment.to - segment.from) / segment.part.group().rows();
            for (int leaf = 0; leaf < leaves; leaf++) {
                sizes[leaf] += (long) (share * segment.part.decodedSize(leaf));
            }
        }
        return sizes;
    }
}
