package io.dredge.rewrite.output;

import io.dredge.rewrite.column.EncodedChunk;
import io.dredge.rewrite.column.EncodedChunk.DataPage;
import io.dredge.rewrite.column.EncodedChunk.Stored;
import io.dredge.rewrite.column.PortableBounds;
import io.dredge.rewrite.column.ValueBounds;
import io.dredge.rewrite.column.ValueOrder;
import io.dredge.rewrite.model.WriteOptions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Describes a chunk for the footer and the page indexes. */
final class ChunkMetadata {
    private static final ByteBuffer NO_BOUND = ByteBuffer.allocate(0);

    private final ColumnDescriptor column;
    private final EncodedChunk chunk;
    private final ValueOrder order;
    private final ChunkSummary summary;
    private final WriteOptions options;
    private final boolean bounded;

    ChunkMetadata(ColumnDescriptor column, EncodedChunk chunk, WriteOptions options) {
        this.column = column;
        this.chunk = chunk;
        this.options = options;
        this.order = ValueOrder.of(column.getPrimitiveType());
        this.summary = ChunkSummary.of(chunk, order);
        // Engines that rank NaN above every number would skip its rows by bounds that leave it out.
        this.bounded = order != ValueOrder.NONE
                && summary.bounds().nans() == 0
                && !options.withoutStatistics().contains(ColumnPath.get(column.getPath()));
    }

    ChunkSummary summary() {
        return summary;
    }

    /** The dictionary, if there is one, and then the data pages. */
    List<Stored> pages() {
        return Stream.concat(
                        Stream.ofNullable(chunk.dictionary()),
                        chunk.pages().stream().map(DataPage::stored))
                .toList();
    }

    ColumnChunk footerEntry(long start) {
        Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
        List<PageEncodingStats> counts = new ArrayList<>();
        long uncompressed = 0;
        for (Stored page : pages()) {
            encodings.add(page.encoding());
            uncompressed += page.header().length + page.uncompressedSize();
            count(page, counts);
        }
        PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
        ColumnMetaData metadata = new ColumnMetaData(
                        org.apache.parquet.format.Type.valueOf(
                                type == PrimitiveTypeName.BINARY ? "BYTE_ARRAY" : type.name()),
                        List.copyOf(encodings),
                        List.of(column.getPath()),
                        options.codec().getParquetCompressionCodec(),
                        summary.entries(),
                        uncompressed,
                        summary.size(),
                        firstDataPage(start))
                .setEncoding_stats(counts)
                .setStatistics(statistics());
        if (chunk.dictionary() != null) {
            metadata.setDictionary_page_offset(start);
        }
        return new ColumnChunk(0).setMeta_data(metadata);
    }

    private static void count(Stored page, List<PageEncodingStats> counts) {
        for (PageEncodingStats known : counts) {
            if (known.getPage_type() == page.type() && known.getEncoding() == page.encoding()) {
                known.setCount(known.getCount() + 1);
                return;
            }
        }
        counts.add(new PageEncodingStats(page.type(), page.encoding(), 1));
    }

    private long firstDataPage(long start) {
        return start + (chunk.dictionary() == null ? 0 : chunk.dictionary().size());
    }

    private Statistics statistics() {
        Statistics statistics = new Statistics().setNull_count(summary.nulls());
        PrimitiveType type = column.getPrimitiveType();
        ValueBounds bounds = bounded ? PortableBounds.of(type, summary.bounds()) : ValueBounds.EMPTY;
        if (bounds.lower() == null && options.alwaysBounded() && order != ValueOrder.NONE) {
            bounds = PortableBounds.whereRequired(type, summary.bounds());
        }
        if (bounds.lower() != null) {
            statistics.setMin_value(bounds.lower()).setIs_min_value_exact(bounds.exact());
            statistics.setMax_value(bounds.upper()).setIs_max_value_exact(bounds.exact());
        }
        return statistics;
    }

    OffsetIndex offsetIndex(long start) {
        List<PageLocation> locations = new ArrayList<>();
        long offset = firstDataPage(start);
        long row = 0;
        for (DataPage page : chunk.pages()) {
            locations.add(new PageLocation(offset, page.stored().size(), row));
            offset += page.stored().size();
            row += page.content().rows();
        }
        return new OffsetIndex(locations);
    }

    @Nullable
    ColumnIndex columnIndex() {
        if (!bounded) {
            return null;
        }
        ColumnIndex index = new ColumnIndex().setBoundary_order(boundaryOrder());
        for (DataPage page : chunk.pages()) {
            ValueBounds bounds = page.content().bounds();
            index.addToNull_pages(bounds.lower() == null);
            index.addToMin_values(bounds.lower() == null ? NO_BOUND : ByteBuffer.wrap(bounds.lower()));
            index.addToMax_values(bounds.upper() == null ? NO_BOUND : ByteBuffer.wrap(bounds.upper()));
            index.addToNull_counts(page.content().nulls());
        }
        return index;
    }

    private BoundaryOrder boundaryOrder() {
        if (isMonotonic(ValueBounds::lower, 1) && isMonotonic(ValueBounds::upper, 1)) {
            return BoundaryOrder.ASCENDING;
        }
        return isMonotonic(ValueBounds::lower, -1) && isMonotonic(ValueBounds::upper, -1)
                ? BoundaryOrder.DESCENDING
                : BoundaryOrder.UNORDERED;
    }

    private boolean isMonotonic(Function<ValueBounds, byte @Nullable []> side, int direction) {
        byte[] previous = null;
        for (DataPage page : chunk.pages()) {
            byte[] bound = side.apply(page.content().bounds());
            if (bound != null) {
                if (previous != null && Integer.signum(order.compare(previous, bound)) == direction) {
                    return false;
                }
                previous = bound;
            }
        }
        return true;
    }
}
