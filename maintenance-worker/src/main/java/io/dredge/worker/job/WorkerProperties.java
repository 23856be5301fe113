package io.dredge.worker.job;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * @param jobs how many jobs this worker leads at once
 * @param groups how many slots it has for file groups; 0 means one for each core
 * @param groupsPerSlot how many small groups can share a slot; 0 means 8, or 1 if {@code groups} is set
 * @param partitionSize about how much of a large job a worker takes at a time
 * @param lease how long after its last sign of life a worker's work is taken over
 * @param commitGroups a job commits once this many groups have finished
 * @param commitInterval or once this long has passed since its last commit
 * @param history how long finished jobs are kept
 */
@ConfigurationProperties("dredge.worker")
public record WorkerProperties(
        @DefaultValue("4") int jobs,
        @DefaultValue("0") int groups,
        @DefaultValue("0") int groupsPerSlot,
        @DefaultValue("64MB") DataSize partitionSize,
        @DefaultValue("15s") Duration lease,
        @DefaultValue("200") int commitGroups,
        @DefaultValue("2m") Duration commitInterval,
        @DefaultValue("30d") Duration history) {
    public WorkerProperties {
        groupsPerSlot = groupsPerSlot > 0 ? groupsPerSlot : groups > 0 ? 1 : 8;
        groups = groups > 0 ? groups : Runtime.getRuntime().availableProcessors();
    }
}
