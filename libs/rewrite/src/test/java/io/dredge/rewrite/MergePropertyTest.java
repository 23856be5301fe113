package io.dredge.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.rewrite.model.Input;
import io.dredge.rewrite.model.RewriteResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

class MergePropertyTest {
    @TempDir
    Path path;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("dredge.seeds", 60));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void keepsTheRemainingRowsAndDescribesThemRightly(int seed) {
        Folder folder = new Folder(path);
        RandomData data = new RandomData(seed);
        MessageType schema = data.schema();
        List<Input> inputs = new ArrayList<>();
        List<List<Row>> contents = new ArrayList<>();
        List<Row> expected = new ArrayList<>();
        for (int i = data.random().nextInt(4); i >= 0; i--) {
            List<Row> rows = data.rows(schema, data.pick(List.of(0, 1, 40, 500, 500)));
            RoaringBitmap removed = data.positions(rows.size());
            inputs.add(folder.write(schema, rows, data::configure).without(removed));
            contents.add(rows);
            expected.addAll(Row.without(rows, removed));
        }

        RewriteResult result = Folder.ENGINE.merge(folder.request(schema, data.options(schema), inputs));

        assertThat(Reference.read(result)).isEqualTo(expected);
        Audit.checkRowMap(result, inputs, contents);
        result.files().forEach(Audit::checkMetadata);
    }
}
