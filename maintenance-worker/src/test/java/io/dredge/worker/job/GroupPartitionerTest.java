package io.dredge.worker.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

class GroupPartitionerTest {
    private static final long MB = 1 << 20;

    @Property(seed = "1", tries = 300)
    void everyGroupIsInExactlyOnePartition(
            @ForAll @Size(max = 60) List<@LongRange(max = 1L << 33) Long> sizes,
            @ForAll @IntRange(min = 1, max = 70) int gridSize) {
        List<List<Integer>> partitions = partitions(sizes, gridSize);

        assertThat(partitions).hasSize(Math.min(gridSize, sizes.size())).noneMatch(List::isEmpty);
        assertThat(partitions.stream().flatMap(List::stream))
                .containsExactlyElementsOf(
                        IntStream.range(0, sizes.size()).boxed().toList());
    }

    @Test
    void aLargeGroupGetsAPartitionOfItsOwn() {
        assertThat(partitions(List.of(500 * MB, 100 * MB, 100 * MB, 100 * MB), 2))
                .containsExactly(List.of(0), List.of(1, 2, 3));
    }

    @Test
    void onlyALargeJobHasMorePartitionsThanThereAreSlots() {
        DataSize size = DataSize.ofMegabytes(64);

        assertThat(new GroupPartitioner(Collections.nCopies(100, 1_000L)).gridSize(4, size))
                .isEqualTo(4);
        assertThat(new GroupPartitioner(Collections.nCopies(100, 31 * MB)).gridSize(4, size))
                .isEqualTo(50);
        assertThat(new GroupPartitioner(Collections.nCopies(5_000, 512 * MB)).gridSize(4, size))
                .isEqualTo(1_000);
    }

    private static List<List<Integer>> partitions(List<Long> sizes, int gridSize) {
        return new GroupPartitioner(sizes)
                .partition(gridSize).values().stream()
                        .map(range -> IntStream.range(
                                        range.getInt(GroupPartitioner.FROM), range.getInt(GroupPartitioner.TO))
                                .boxed()
                                .toList())
                        .toList();
    }
}
