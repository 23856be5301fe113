package io.dredge.rewrite.format;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/** A page as it is stored: its parsed header and its compressed body. The numbers are parquet.thrift's field ids. */
public final class StoredPage {
    private PageType type = PageType.INDEX_PAGE;
    private int uncompressedSize = -1;
    private int compressedSize = -1;
    private int headerSize;
    private boolean hasChecksum;
    private int checksum;
    private int entries = -1;
    private Encoding encoding = Encoding.PLAIN;
    private Encoding definitionEncoding = Encoding.RLE;
    private Encoding repetitionEncoding = Encoding.RLE;
    private int definitionSize;
    private int repetitionSize;
    private boolean compressed = true;
    private List<byte[]> bounds = List.of();
    private ByteSlice body;

    /** Parses the header at the start of some bytes. */
    StoredPage(ByteSlice bytes) {
        body = bytes;
        ThriftReader in = new ThriftReader(bytes);
        int typeId = -1;
        int detailId = 0;
        for (int id = in.field(0); id != 0; id = in.field(id)) {
            switch (id) {
                case 1 -> typeId = in.size();
                case 2 -> uncompressedSize = in.size();
                case 3 -> compressedSize = in.size();
                case 4 -> {
                    hasChecksum = true;
                    checksum = (int) in.int64();
                }
                case 5, 7, 8 -> {
                    detailId = id;
                    parseDetail(in, id);
                }
                default -> in.skip();
            }
        }
        checkFormat(uncompressedSize >= 0 && compressedSize >= 0, "a page has no size");
        // The detail's field id is five more than the page type that it describes.
        boolean index = typeId == PageType.INDEX_PAGE.getValue() && detailId == 0;
        checkFormat(index || (detailId == typeId + 5 && entries >= 0), "a page has no known type");
        type = requireNonNull(PageType.findByValue(typeId));
        headerSize = in.position() - bytes.offset();
    }

    private void parseDetail(ThriftReader in, int detailId) {
        for (int id = in.field(0); id != 0; id = in.field(id)) {
            switch (detailId * 10 + id) {
                case 51, 71, 81 -> entries = in.size();
                case 52, 72, 84 -> encoding = encoding(in);
                case 53 -> definitionEncoding = encoding(in);
                case 54 -> repetitionEncoding = encoding(in);
                case 85 -> definitionSize = in.size();
                case 86 -> repetitionSize = in.size();
                case 87 -> compressed = in.bool();
                case 55, 88 -> {
                    bounds = new ArrayList<>();
                    in.bounds(bounds);
                }
                default -> in.skip();
            }
        }
    }

    private static Encoding encoding(ThriftReader in) {
        int id = in.size();
        Encoding encoding = Encoding.findByValue(id);
        if (encoding == null) {
            throw ReadFailures.unsupported("a page has the unknown encoding " + id);
        }
        return encoding;
    }

    /** Takes the bytes from the header's start on. */
    void attach(ByteSlice bytes) {
        body = bytes.part(headerSize, compressedSize);
    }

    /** Fails if the page has a checksum that its body does not match. */
    public void verify() {
        checkFormat(!hasChecksum || body.crc() == checksum, "a page does not match its checksum");
    }

    /** The header for a copy of this page, once it is verified: without statistics, and with a checksum. */
    public PageHeader headerOfCopy(int rows, int nulls) {
        PageHeader header = new PageHeader(type, uncompressedSize, compressedSize);
        header.setCrc(hasChecksum ? checksum : body.crc());
        if (type == PageType.DATA_PAGE) {
            return header.setData_page_header(new DataPageHeader(entries, encoding, Encoding.RLE, Encoding.RLE));
        }
        return header.setData_page_header_v2(
                new DataPageHeaderV2(entries, nulls, rows, encoding, definitionSize, repetitionSize)
                        .setIs_compressed(compressed));
    }

    public PageType type() {
        return type;
    }

    public ByteSlice body() {
        return body;
    }

    /** The bytes that the page takes in its file. */
    public long storedSize() {
        return (long) headerSize + compressedSize;
    }

    public int headerSize() {
        return headerSize;
    }

    public int uncompressedSize() {
        return uncompressedSize;
    }

    public boolean hasChecksum() {
        return hasChecksum;
    }

    /** The number of values, nulls included. */
    public int entries() {
        return entries;
    }

    public Encoding encoding() {
        return encoding;
    }

    public boolean usesDictionary() {
        return encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY;
    }

    public Encoding definitionEncoding() {
        return definitionEncoding;
    }

    public Encoding repetitionEncoding() {
        return repetitionEncoding;
    }

    /** In a version 2 page, whose levels are never compressed; zero otherwise. */
    public int definitionSize() {
        return definitionSize;
    }

    public int repetitionSize() {
        return repetitionSize;
    }

    public boolean isCompressed() {
        return compressed;
    }

    /** Every minimum and maximum in the header. */
    public List<byte[]> bounds() {
        return bounds;
    }
}
