package io.dredge.rewrite.model;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * How output files are laid out. Sizes are in bytes. Start from {@link #builder}.
 *
 * @param level applies to the pages that are compressed anew; a copied page keeps the level it was written with
 * @param fileSize where to roll over; a file ends at a row group, so it may be somewhat smaller or larger
 * @param dictionarySize the limit of one dictionary; zero turns dictionaries off
 * @param dictionaryMayGrow whether a dictionary whose values keep coming back may pass that limit
 * @param withoutStatistics leaves that get no bounds in the footer or page index
 * @param alwaysBounded whether a chunk with NaN, or with text that is not UTF-8, gets bounds in the footer too. Hudi's
 *     column index takes a file without bounds for one that no filter can match.
 * @param metadata the footer's key-value pairs
 */
public record WriteOptions(
        CompressionCodecName codec,
        OptionalInt level,
        long fileSize,
        long rowGroupSize,
        int pageSize,
        int pageRows,
        int dictionarySize,
        boolean dictionaryMayGrow,
        Map<ColumnPath, Bloom> blooms,
        Set<ColumnPath> withoutStatistics,
        boolean alwaysBounded,
        Map<String, String> metadata) {

    public WriteOptions {
        requireAtLeast("file size", fileSize, 1);
        requireAtLeast("row group size", rowGroupSize, 1);
        requireAtLeast("page size", pageSize, 1);
        requireAtLeast("page row limit", pageRows, 1);
        requireAtLeast("dictionary size", dictionarySize, 0);
        blooms = Map.copyOf(blooms);
        withoutStatistics = Set.copyOf(withoutStatistics);
        metadata = Map.copyOf(metadata);
    }

    /** A bloom filter, sized for the chunk's values at this false positive rate, up to {@code maxSize} bytes. */
    public record Bloom(double falsePositiveRate, int maxSize) {
        public static final Bloom DEFAULT = new Bloom(0.01, 1 << 20);

        public Bloom {
            requireAtLeast("bloom filter size", maxSize, 1);
            if (!(falsePositiveRate > 0 && falsePositiveRate < 1)) {
                throw new DredgeException(
                        ErrorCode.INVALID_OPTION,
                        "A bloom filter's false positive rate must lie between 0 and 1, but is " + falsePositiveRate);
            }
        }
    }

    /** Zstandard, 512 MB files, 128 MB row groups, pages of 1 MB or 20,000 rows, and 2 MB dictionaries that may grow. */
    public static Builder builder() {
        return new Builder();
    }

    private static void requireAtLeast(String name, long value, long minimum) {
        if (value < minimum) {
            throw new DredgeException(
                    ErrorCode.INVALID_OPTION, "The " + name + " must be at least " + minimum + ", but is " + value);
        }
    }

    public static final class Builder {
        private CompressionCodecName codec = CompressionCodecName.ZSTD;
        private OptionalInt level = OptionalInt.empty();
        private long fileSize = 512L << 20;
        private long rowGroupSize = 128L << 20;
        private int pageSize = 1 << 20;
        private int pageRows = 20_000;
        private int dictionarySize = 2 << 20;
        private boolean dictionaryMayGrow = true;
        private Map<ColumnPath, Bloom> blooms = Map.of();
        private Set<ColumnPath> withoutStatistics = Set.of();
        private boolean alwaysBounded;
        private Map<String, String> metadata = Map.of();

        private Builder() {}

        public Builder codec(CompressionCodecName value) {
            codec = value;
            return this;
        }

        public Builder fileSize(long value) {
            fileSize = value;
            return this;
        }

        public Builder rowGroupSize(long value) {
            rowGroupSize = value;
            return this;
        }

        public Builder pageSize(int value) {
            pageSize = value;
            return this;
        }

        public Builder pageRows(int value) {
            pageRows = value;
            return this;
        }

        public Builder dictionarySize(int value) {
            dictionarySize = value;
            dictionaryMayGrow = false;
            return this;
        }

        public Builder blooms(Map<ColumnPath, Bloom> value) {
            blooms = value;
            return this;
        }

        public Builder withoutStatistics(Set<ColumnPath> value) {
            withoutStatistics = value;
            return this;
        }

        public Builder alwaysBounded(boolean value) {
            alwaysBounded = value;
            return this;
        }

        public Builder metadata(Map<String, String> value) {
            metadata = value;
            return this;
        }

        public Builder level(int value) {
            level = OptionalInt.of(value);
            return this;
        }

        public WriteOptions build() {
            return new WriteOptions(
                    codec,
                    level,
                    fileSize,
                    rowGroupSize,
                    pageSize,
                    pageRows,
                    dictionarySize,
                    dictionaryMayGrow,
                    blooms,
                    withoutStatistics,
                    alwaysBounded,
                    metadata);
        }
    }
}
