package io.dredge.rewrite.format;

import static io.dredge.rewrite.encoding.MalformedDataException.checkFormat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What a chunk's column index says of each data page. The numbers are parquet.thrift's field ids. */
public record PageIndex(List<byte[]> lowers, List<byte[]> uppers, long[] nulls) {
    public static PageIndex parse(ByteSlice bytes) {
        ThriftReader in = new ThriftReader(bytes);
        List<byte[]> lowers = new ArrayList<>();
        List<byte[]> uppers = new ArrayList<>();
        long[] nulls = {};
        for (int id = in.field(0); id != 0; id = in.field(id)) {
            switch (id) {
                case 2, 3 -> {
                    for (int i = in.list(); i > 0; i--) {
                        (id == 2 ? lowers : uppers).add(in.binary());
                    }
                }
                case 5 -> {
                    nulls = new long[in.list()];
                    Arrays.setAll(nulls, i -> in.int64());
                }
                default -> in.skip();
            }
        }
        checkFormat(lowers.size() == uppers.size(), "the page index has bounds without their pair");
        return new PageIndex(lowers, uppers, nulls);
    }

    /** The first row of each data page within its row group, from an offset index. */
    public static long[] firstRows(ByteSlice offsetIndex) {
        ThriftReader in = new ThriftReader(offsetIndex);
        checkFormat(in.field(0) == 1, "the offset index lists no pages");
        long[] rows = new long[in.list()];
        for (int page = 0; page < rows.length; page++) {
            for (int id = in.field(0); id != 0; id = in.field(id)) {
                if (id == 3) {
                    rows[page] = in.int64();
                } else {
                    in.skip();
                }
            }
        }
        return rows;
    }
}
