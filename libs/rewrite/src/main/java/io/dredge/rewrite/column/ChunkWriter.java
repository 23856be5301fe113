package io.dredge.rewrite.column;

import io.dredge.rewrite.column.EncodedChunk.Content;
import io.dredge.rewrite.column.EncodedChunk.Stored;
import io.dredge.rewrite.encoding.AllocationLimits;
import io.dredge.rewrite.encoding.ByteSink;
import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.PlainValues;
import io.dredge.rewrite.encoding.RleBitPackingHybrid;
import io.dredge.rewrite.format.StoredPage;
import io.dredge.rewrite.model.WriteOptions;
import io.dredge.rewrite.resources.LargePagePermit;
import io.dredge.rewrite.resources.MemoryBudget;
import io.dredge.rewrite.resources.TaskGroup;
import java.util.function.Supplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Builds one column chunk from batches and copied pages. Like parquet-java, it starts with a dictionary, drops it if
 * the first page gains nothing from it, and goes on with plain pages once it is full.
 */
public final class ChunkWriter implements BatchSink {
    /** The least that is added to a dictionary between two looks at its size. */
    private static final int DICTIONARY_STEP = 16 << 10;

    /** Each core may be building one, with a hash table that is up to eight times as large. */
    private static final int LARGEST_DICTIONARY = (int) Math.min(16 << 20, MemoryBudget.TOTAL / 32 / TaskGroup.CORES);

    private final PrimitiveTypeName type;
    private final int expectedRows;
    private final int pageSize;
    private final WriteOptions options;
    private final ValueOrder order;
    private final PageStore store;
    private final LargePagePermit largePages;
    private final CopyPolicy policy;
    private final IdPageBounds idBounds;
    private final @Nullable BloomBuilder bloom;
    /** The page being filled. While there is an open dictionary, its values are its ids. */
    private final ColumnBatch page;

    private @Nullable DictionaryBuilder open;
    /** The dictionary, once a page refers to it. */
    private @Nullable PlainValues dictionary;

    private long rows;
    private long encodedValues;

    public ChunkWriter(ColumnDescriptor column, int expectedRows, WriteOptions options, RowGroupResources workspace) {
        this.expectedRows = expectedRows;
        this.type = column.getPrimitiveType().getPrimitiveTypeName();
        this.options = options;
        this.pageSize = Math.min(options.pageSize(), LargePagePermit.LARGE);
        this.order = ValueOrder.of(column.getPrimitiveType());
        this.store = new PageStore(column.getPrimitiveType(), options, workspace);
        this.largePages = workspace.largePages();
        this.policy = new CopyPolicy(options);
        this.idBounds = new IdPageBounds(order);
        this.page = new ColumnBatch(column);
        boolean twoValued = type == PrimitiveTypeName.BOOLEAN;
        WriteOptions.Bloom filter = options.blooms().get(ColumnPath.get(column.getPath()));
        this.bloom = filter == null || twoValued ? null : new BloomBuilder(filter);
        if (!twoValued && options.dictionarySize() > 0) {
            open = new DictionaryBuilder(page.values.width(), options.dictionarySize());
        }
    }

    /**
     * Whether an input page that has no dictionary should be copied. Ask once for each page.
     *
     * @param plainShare the part of its row group's bytes that lies in such pages
     */
    public boolean prefersCopy(StoredPage candidate, double plainShare) {
        return policy.shouldCopy(candidate, plainShare) && open == null && type != PrimitiveTypeName.BOOLEAN;
    }

    /**
     * Spares a chunk that has taken nothing yet its trial of a dictionary, so that its first page can be copied too.
     */
    public void startPlain() {
        if (rows() == 0 && page.entries == 0) {
            open = null;
        }
    }

    /** Whether a copy needs no more than a page index tells: not the values themselves, nor their NaNs. */
    public boolean copiesUnread() {
        return bloom == null && order != ValueOrder.FLOATING && order != ValueOrder.NONE;
    }

    /** Adds a page that was checked by decoding it. */
    public void copy(StoredPage source, ColumnBatch decoded) {
        copy(source, contentOf(decoded, boundsOfPlain(decoded.values)));
    }

    public void copy(StoredPage source, Content content) {
        flush();
        open = null;
        store.addCopy(source, content);
        rows += content.rows();
    }

    @Override
    public void expect(long pageSize) {
        largePages.forPage(pageSize);
    }

    @Override
    public void append(ColumnBatch batch) {
        PlainValues pool = batch.pool();
        if (open != null
                && batch.entries > 0
                && batch.startsRow(0)
                && pool.size() > (long) options.dictionarySize() * pool.count()) {
            // One value would fill the dictionary, which would only be one more copy of it.
            flush();
            open = null;
        }
        if (type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY && rows + page.rows == 0 && batch.dictionary == null) {
            // Version 1 writers give this type no dictionary, so its readers may not expect one.
            open = null;
        }
        int entry = 0;
        int value = 0;
        while (entry < batch.entries) {
            if (isFull() && batch.startsRow(entry)) {
                flushFull();
            }
            int end = endOfPiece(batch, entry);
            if (open == null && pool.width() == PlainValues.VARIABLE) {
                end = shortenPiece(batch, entry, end, value);
            }
            int count = batch.valuesIn(entry, end);
            if (open == null) {
                page.addValues(batch, value, value + count);
            } else {
                page.ids = Bytes.grow(page.ids, page.valueCount + count);
                open.encode(batch, value, value + count, page.ids, page.valueCount, dictionary != null);
                encodedValues += count;
            }
            page.addLevels(batch, entry, end, count);
            if (open != null && open.room() < 0 && isWorthGrowing(open.values())) {
                open.raiseLimit(Math.min(LARGEST_DICTIONARY, 2 * open.values().size()));
            }
            entry = end;
            value += count;
        }
    }

    /** The rows taken so far. */
    public long rows() {
        return rows + page.rows;
    }

    public EncodedChunk finish() {
        flush();
        if (bloom != null && dictionary != null) {
            bloom.add(dictionary);
        }
        return store.finish(dictionary, bloom == null ? null : bloom.finish());
    }

    /**
     * A text dictionary is worth more room if its entries have begun to come back while most rows are still ahead. Ids
     * are then far smaller than plain pages, and need no compression. Numbers gain too little from it.
     */
    private boolean isWorthGrowing(PlainValues entries) {
        return options.dictionaryMayGrow()
                && entries.width() == PlainValues.VARIABLE
                && entries.size() < LARGEST_DICTIONARY
                && encodedValues > 1.15 * entries.count()
                && rows() < expectedRows / 2;
    }

    private boolean isFull() {
        return page.rows >= options.pageRows() || room() <= 0 || (open != null && open.room() < 0);
    }

    /** The bytes left in the page. An id or a null counts as a few, to bound the memory of very long lists. */
    private long room() {
        return pageSize - (open == null ? page.values.size() + page.entries / 4 : 2L * page.entries);
    }

    /** How far into a batch the page can take whole rows, by their average size. Always at least one entry. */
    private int endOfPiece(ColumnBatch batch, int from) {
        PlainValues pool = batch.pool();
        int average = Math.max(1, pool.size() / Math.max(1, pool.count()));
        long fitting = room() / (open == null ? average : 2);
        if (open != null && batch.dictionary == null) {
            fitting = Math.min(fitting, Math.max(open.room(), DICTIONARY_STEP) / average);
        }
        int end = (int) Math.min(batch.entries, from + Math.max(0, fitting) + 1);
        int rowsLeft = Math.max(0, options.pageRows() - page.rows);
        if (batch.rowsIn(from, end) > rowsLeft) {
            return batch.skipRows(from, rowsLeft);
        }
        return batch.skipRows(end, 0);
    }

    /** The average misleads where the long values lie together, or are the most used entries of a dictionary. */
    private int shortenPiece(ColumnBatch batch, int from, int to, int firstValue) {
        int end = to;
        while (batch.lengthOfValues(firstValue, firstValue + batch.valuesIn(from, end)) > 2L * pageSize
                && batch.rowsIn(from, end) > 1) {
            end = batch.skipRows(from, batch.rowsIn(from, end) / 2);
        }
        return end;
    }

    private void flushFull() {
        Supplier<Stored> written = writePage();
        if (open == null && policy.needsSample() && written.get().encoding() == Encoding.PLAIN) {
            policy.sample(written.get());
        }
    }

    private void flush() {
        if (page.entries > 0) {
            writePage();
        }
    }

    private Supplier<Stored> writePage() {
        AllocationLimits.checkWrittenPage(page.values.size());
        ByteSink raw = store.buffer();
        Levels.write(page, raw);
        DictionaryBuilder builder = open;
        Supplier<Stored> written = builder != null && writeIds(builder.values(), raw)
                ? store.addIds(raw, contentOf(page, idBounds.of(builder.values(), page.ids, page.valueCount)))
                : store.addPlain(writePlain(raw), contentOf(page, boundsOfPlain(page.values)));
        if (builder != null && builder.room() < 0) {
            open = null;
        }
        rows += page.rows;
        page.clear();
        return written;
    }

    /** Writes the page's ids, unless it is the first and they save nothing: then it is made plain. */
    private boolean writeIds(PlainValues entries, ByteSink raw) {
        int start = raw.size();
        int width = Math.max(1, RleBitPackingHybrid.widthOf(Math.max(0, entries.count() - 1)));
        raw.write(width);
        RleBitPackingHybrid.encode(page.ids, page.valueCount, width, raw);
        if (dictionary == null && raw.size() - start + entries.size() >= plainSize(entries)) {
            raw.resize(start);
            page.values.addPicked(entries, page.ids, 0, page.valueCount);
            open = null;
            return false;
        }
        dictionary = entries;
        return true;
    }

    private long plainSize(PlainValues entries) {
        long size = entries.width() == PlainValues.VARIABLE ? 4L * page.valueCount : 0;
        for (int i = 0; i < page.valueCount; i++) {
            size += entries.length(page.ids[i]);
        }
        return size;
    }

    private ByteSink writePlain(ByteSink raw) {
        if (type != PrimitiveTypeName.BOOLEAN) {
            page.values.writeTo(raw);
            return raw;
        }
        for (int i = 0; i < page.valueCount; i += 8) {
            // The multiplication gathers the lowest bit of each of eight bytes into the top byte.
            raw.write((int) (Bytes.word(page.values.data(), i, page.valueCount - i) * 0x0102040810204080L >>> 56));
        }
        return raw;
    }

    private static Content contentOf(ColumnBatch batch, ValueBounds bounds) {
        return new Content(batch.entries, batch.rows, batch.entries - batch.valueCount, bounds);
    }

    private ValueBounds boundsOfPlain(PlainValues values) {
        if (bloom != null) {
            bloom.add(values);
        }
        return ValueBounds.of(order, values, null, values.count());
    }
}
