package io.dredge.worker.job;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.batch.core.partition.Partitioner;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.util.unit.DataSize;

/**
 * Divides a plan's file groups into ranges of about equal size. A partition can hold many small groups, so that Spring
 * Batch's bookkeeping stays small beside its work.
 *
 * @param groupBytes the size of each group, in the order of their numbers
 */
record GroupPartitioner(List<Long> groupBytes) implements Partitioner {
    static final String FROM = "fromGroup";
    static final String TO = "toGroup";

    private static final int MOST_PARTITIONS = 1_000;
    /** Opening a group's files takes about as long as copying this much. */
    private static final long BYTES_PER_GROUP = 1 << 20;

    /** One partition for each slot, and more for a large job, so that a fast or new worker can take more of it. */
    int gridSize(int slots, DataSize partitionSize) {
        return (int) Math.min(MOST_PARTITIONS, Math.max(slots, totalWeight() / partitionSize.toBytes()));
    }

    @Override
    public Map<String, ExecutionContext> partition(int gridSize) {
        Map<String, ExecutionContext> partitions = new LinkedHashMap<>();
        long weightLeft = totalWeight();
        int to = 0;
        for (int left = Math.min(gridSize, groupBytes.size()); left > 0; left--) {
            int from = to;
            long weight = weight(to++);
            while (groupBytes.size() - to >= left && weight + weight(to) / 2 <= weightLeft / left) {
                weight += weight(to++);
            }
            weightLeft -= weight;
            partitions.put(Integer.toString(partitions.size()), new ExecutionContext(Map.of(FROM, from, TO, to)));
        }
        return partitions;
    }

    private long weight(int group) {
        return groupBytes.get(group) + BYTES_PER_GROUP;
    }

    private long totalWeight() {
        return groupBytes.stream().mapToLong(bytes -> bytes + BYTES_PER_GROUP).sum();
    }
}
