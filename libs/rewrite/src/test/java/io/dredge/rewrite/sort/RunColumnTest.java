package io.dredge.rewrite.sort;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.rewrite.column.ChunkDictionary;
import io.dredge.rewrite.column.ColumnBatch;
import io.dredge.rewrite.encoding.PlainValues;
import io.dredge.rewrite.resources.LargePagePermit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RunColumnTest {
    private static final int LIMIT = 20_000;

    /** Written out, the rows would pass the limit many times over, and the sort would need as many more runs. */
    @Test
    void holdsEachUsedEntryOfALargeDictionaryOnce() {
        for (int seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            RunColumn column = newColumn();
            List<byte[]> expected = new ArrayList<>();
            for (int chunk = 0; chunk < 6; chunk++) {
                int entries = random.nextBoolean() ? 20 : 400;
                ChunkDictionary dictionary = new ChunkDictionary(values(entries, random), false);
                for (int page = 0; page < 3; page++) {
                    ColumnBatch batch = random.nextInt(4) == 0
                            ? plain(values(3, random))
                            : ofIds(
                                    dictionary,
                                    random.ints(200, entries - 20, entries).toArray());
                    expected.addAll(rows(batch));
                    column.append(batch);
                }
            }

            assertThat(rows(requireNonNull(column.finish(expected.size()))))
                    .as("seed " + seed)
                    .containsExactlyElementsOf(expected);
        }
    }

    @Test
    void overflowsIfTheUsedEntriesPassTheLimit() {
        Random random = new Random(1);
        RunColumn column = newColumn();

        column.append(ofIds(
                new ChunkDictionary(values(400, random), false),
                random.ints(2_000, 0, 400).toArray()));

        assertThat(column.finish(2_000)).isNull();
    }

    private static RunColumn newColumn() {
        RunColumn column = new RunColumn(new LargePagePermit(), LIMIT);
        column.start(SortKeys.COLUMN, 0);
        return column;
    }

    private static PlainValues values(int count, Random random) {
        PlainValues values = new PlainValues(PlainValues.VARIABLE);
        byte[] value = new byte[100];
        for (int i = 0; i < count; i++) {
            random.nextBytes(value);
            values.add(value, 0, value.length);
        }
        return values;
    }

    private static ColumnBatch plain(PlainValues values) {
        ColumnBatch batch = withRows(values.count());
        batch.values = values;
        return batch;
    }

    private static ColumnBatch ofIds(ChunkDictionary dictionary, int[] ids) {
        ColumnBatch batch = withRows(ids.length);
        batch.dictionary = dictionary;
        batch.ids = ids;
        return batch;
    }

    private static ColumnBatch withRows(int rows) {
        ColumnBatch batch = new ColumnBatch(SortKeys.COLUMN);
        batch.rows = rows;
        batch.entries = rows;
        batch.valueCount = rows;
        return batch;
    }

    private static List<byte[]> rows(ColumnBatch batch) {
        List<byte[]> rows = new ArrayList<>();
        for (int value = 0; value < batch.valueCount; value++) {
            rows.add(batch.pool().toBytes(batch.slot(value)));
        }
        return rows;
    }
}
