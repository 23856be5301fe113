package io.dredge.rewrite.column;

import io.dredge.rewrite.column.EncodedChunk.Content;
import io.dredge.rewrite.column.EncodedChunk.DataPage;
import io.dredge.rewrite.column.EncodedChunk.Stored;
import io.dredge.rewrite.encoding.ByteSink;
import io.dredge.rewrite.encoding.PlainValues;
import io.dredge.rewrite.format.ByteSlice;
import io.dredge.rewrite.format.Codecs;
import io.dredge.rewrite.format.StoredPage;
import io.dredge.rewrite.model.WriteOptions;
import io.dredge.rewrite.resources.LargePagePermit;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Compresses and collects the pages of one chunk. Idle cores help, so that one heavy column does not run alone. */
final class PageStore {
    /** Long enough for the sixteen characters that table formats keep. */
    private static final int BOUND_LENGTH = 64;

    private static final ThreadLocal<ByteSink> COMPRESSED = ThreadLocal.withInitial(ByteSink::new);

    private final PrimitiveType type;
    private final WriteOptions options;
    private final RowGroupResources workspace;
    private final IdPagePolicy idPolicy = new IdPagePolicy();
    private final List<Supplier<Stored>> pages = new ArrayList<>();
    private final List<Content> contents = new ArrayList<>();
    private final Deque<ByteSink> spareBuffers = new ConcurrentLinkedDeque<>();

    PageStore(PrimitiveType type, WriteOptions options, RowGroupResources workspace) {
        this.type = type;
        this.options = options;
        this.workspace = workspace;
    }

    /** An empty buffer for a page's content, to be handed back to {@link #addPlain} or {@link #addIds}. */
    ByteSink buffer() {
        ByteSink buffer = Objects.requireNonNullElseGet(spareBuffers.poll(), ByteSink::new);
        buffer.resize(0);
        return buffer;
    }

    /** Returns a way to wait for the compressed page. */
    Supplier<Stored> addPlain(ByteSink raw, Content content) {
        PageHeader header = header(raw, Encoding.PLAIN, content);
        Supplier<Stored> work = () -> compress(raw, header, Encoding.PLAIN);
        // Large pages must not queue up.
        Supplier<Stored> page = raw.size() > LargePagePermit.LARGE
                ? done(work.get())
                : workspace.taskGroup().share(work);
        keep(page, content);
        return page;
    }

    private static Supplier<Stored> done(Stored page) {
        return () -> page;
    }

    /** Such pages are small, and each decides about the next, so no other core helps. */
    Supplier<Stored> addIds(ByteSink raw, Content content) {
        PageHeader header = header(raw, Encoding.PLAIN_DICTIONARY, content);
        Stored page;
        if (idPolicy.shouldTry(raw.size())) {
            page = compress(raw, header, Encoding.PLAIN_DICTIONARY);
            idPolicy.tried(page.uncompressedSize(), page.body().length());
        } else {
            Codecs.store(options.codec(), raw, COMPRESSED.get());
            page = store(raw, COMPRESSED.get(), header, Encoding.PLAIN_DICTIONARY);
        }
        keep(done(page), content);
        return done(page);
    }

    private static PageHeader header(ByteSink raw, Encoding encoding, Content content) {
        return new PageHeader(PageType.DATA_PAGE, raw.size(), 0)
                .setData_page_header(new DataPageHeader(content.entries(), encoding, Encoding.RLE, Encoding.RLE));
    }

    void addCopy(StoredPage page, Content content) {
        Stored copy = Stored.of(page.headerOfCopy(content.rows(), content.nulls()), page.body(), page.encoding());
        keep(done(copy), content);
    }

    EncodedChunk finish(@Nullable PlainValues dictionary, byte @Nullable [] bloom) {
        Stored first = null;
        if (dictionary != null) {
            ByteSink raw = buffer();
            dictionary.writeTo(raw);
            PageHeader header = new PageHeader(PageType.DICTIONARY_PAGE, raw.size(), 0)
                    .setDictionary_page_header(new DictionaryPageHeader(dictionary.count(), Encoding.PLAIN_DICTIONARY));
            first = compress(raw, header, Encoding.PLAIN_DICTIONARY);
        }
        List<DataPage> done = new ArrayList<>(pages.size());
        for (int i = 0; i < pages.size(); i++) {
            done.add(new DataPage(pages.get(i).get(), contents.get(i)));
        }
        return new EncodedChunk(first, done, bloom);
    }

    private Stored compress(ByteSink raw, PageHeader header, Encoding encoding) {
        ByteSink compressed = COMPRESSED.get();
        Codecs.compress(options.codec(), options.level(), raw, compressed);
        return store(raw, compressed, header, encoding);
    }

    private Stored store(ByteSink raw, ByteSink compressed, PageHeader header, Encoding encoding) {
        spareBuffers.push(raw);
        ByteSlice body = workspace.arena().allocate(compressed.size());
        System.arraycopy(compressed.array(), 0, body.array(), body.offset(), body.length());
        compressed.clear(LargePagePermit.LARGE);
        return Stored.of(header.setCompressed_page_size(body.length()).setCrc(body.crc()), body, encoding);
    }

    private void keep(Supplier<Stored> page, Content content) {
        pages.add(page);
        contents.add(new Content(content.entries(), content.rows(), content.nulls(), shorten(content.bounds())));
    }

    private ValueBounds shorten(ValueBounds bounds) {
        byte[] lower = bounds.lower();
        byte[] upper = bounds.upper();
        if (lower == null
                || upper == null
                || Math.max(lower.length, upper.length) <= BOUND_LENGTH
                || type.getPrimitiveTypeName() != PrimitiveTypeName.BINARY) {
            return bounds;
        }
        BinaryTruncator truncator = BinaryTruncator.getTruncator(type);
        return new ValueBounds(
                truncator
                        .truncateMin(Binary.fromConstantByteArray(lower), BOUND_LENGTH)
                        .getBytes(),
                truncator
                        .truncateMax(Binary.fromConstantByteArray(upper), BOUND_LENGTH)
                        .getBytes(),
                0,
                false);
    }
}
