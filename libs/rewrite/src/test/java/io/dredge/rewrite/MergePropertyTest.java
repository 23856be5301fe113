package io.dredge.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.rewrite.model.RewriteResult;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MergePropertyTest {
    @TempDir
    Path path;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("dredge.seeds", 60));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void keepsTheRemainingRowsAndDescribesThemRightly(int seed) {
        TestFolder folder = new TestFolder(path);
        RandomData data = new RandomData(seed);
        MessageType schema = data.schema();
        MergeInputs table = data.table(folder, schema);

        RewriteResult result = TestFolder.ENGINE.merge(folder.request(schema, data.options(schema), table.inputs()));

        assertThat(ReferenceReader.read(result)).isEqualTo(table.remaining());
        StatisticsVerifier.checkRowMap(result, table.inputs(), table.contents());
        result.files().forEach(StatisticsVerifier::checkMetadata);
    }
}
