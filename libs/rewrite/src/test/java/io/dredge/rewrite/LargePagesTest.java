package io.dredge.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.rewrite.model.RewriteInput;
import io.dredge.rewrite.model.WriteOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows of ordinary size must not add up to a page that a heap of 192 MB refuses. */
class LargePagesTest {
    private static final MessageType SCHEMA = TestFolder.schema("required binary body;");
    private static final int ROWS = 20_000;

    @Test
    void neitherACommonLongValueNorALargePageSizeIsRefused(@TempDir Path path)
            throws IOException, InterruptedException {
        Binary common = Binary.fromConstantByteArray(new byte[1_500]);
        List<Row> rows = IntStream.range(0, ROWS)
                .mapToObj(row -> Row.of(row % 10 == 0 ? Binary.fromString("note " + row) : common))
                .toList();
        RewriteInput input = new TestFolder(path).write(SCHEMA, rows, writer -> writer.withPageSize(1 << 30));

        assertThat(SmallHeapTest.inSmallHeap(LargePagesTest.class, List.of(input.location()), path))
                .contains(List.of(ROWS, ROWS).toString());
    }

    /** Writes the dictionary's values out, as a column does once its own dictionary is full. */
    public static void main(String[] arguments) {
        Path file = Path.of(arguments[0]);
        TestFolder folder = new TestFolder(file.resolveSibling("."));
        System.out.println(IntStream.of(1 << 20, 1 << 30)
                .mapToObj(size -> WriteOptions.builder().dictionarySize(0).pageSize(size))
                .map(options -> folder.request(SCHEMA, options, List.of(TestFolder.input(file))))
                .map(request -> TestFolder.ENGINE.merge(request).rows())
                .toList());
    }
}
