package io.dredge.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.DredgeException;
import io.dredge.rewrite.model.MergeRequest;
import io.dredge.rewrite.model.RewriteInput;
import io.dredge.rewrite.model.RowOrder;
import io.dredge.rewrite.model.WriteOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows of several megabytes in a heap of 192 MB, which is like rows of 20 MB and more in the default heap. */
class LargeRowsTest {
    private static final MessageType SCHEMA = TestFolder.schema("required int64 id; required binary body;");

    @TempDir
    Path path;

    @Test
    void aSortEndsOrIsRefusedAndNeverRunsOutOfMemory() throws IOException, InterruptedException {
        TestFolder folder = new TestFolder(path);
        List<String> files = new ArrayList<>();
        for (int megabytes : List.of(4, 8)) {
            files.add(oneValue(folder, megabytes, 1).location());
            files.add(oneValue(folder, megabytes, 2).location());
        }

        String output = SmallHeapTest.inSmallHeap(LargeRowsTest.class, files, path);

        assertThat(output).contains("[8, TOO_LARGE, 16, TOO_LARGE, TOO_LARGE, TOO_LARGE, TOO_LARGE, TOO_LARGE]");
    }

    /** The value shrinks to a tenth, so the file's size does not tell the page's. Two rows share it in a dictionary. */
    private static RewriteInput oneValue(TestFolder folder, int megabytes, int rows) {
        byte[] noise = new byte[(megabytes << 20) / 10];
        new Random(megabytes).nextBytes(noise);
        Row row = Row.of(1L, Binary.fromConstantByteArray(Arrays.copyOf(noise, megabytes << 20)));
        return folder.write(
                SCHEMA, Collections.nCopies(rows, row), writer -> writer.withDictionaryPageSize(Integer.MAX_VALUE));
    }

    /** Sorts eight copies of each file by the small column, and then by the large one. */
    public static void main(String[] files) {
        List<Object> outcomes = new ArrayList<>();
        for (String name : files) {
            Path file = Path.of(name);
            TestFolder folder = new TestFolder(file.resolveSibling("."));
            MergeRequest merge = folder.request(
                            SCHEMA, WriteOptions.builder(), Collections.nCopies(8, TestFolder.input(file)))
                    .spillingTo(folder.path());
            for (String key : List.of("id", "body")) {
                RowOrder order = RowOrder.sort(List.of(RowOrder.Key.ascending(ColumnPath.get(key))));
                try {
                    outcomes.add(TestFolder.ENGINE.merge(merge.orderedBy(order)).rows());
                } catch (DredgeException e) {
                    outcomes.add(e.code());
                }
            }
        }
        System.out.println(outcomes);
    }
}
