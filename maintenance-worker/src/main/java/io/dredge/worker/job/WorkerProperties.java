package io.dredge.worker.job;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * @param jobs how many jobs this worker leads at once
 * @param groups how many file groups it runs at once; 0 means one for each core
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
        @DefaultValue("64MB") DataSize partitionSize,
        @DefaultValue("15s") Duration lease,
        @DefaultValue("200") int commitGroups,
        @DefaultValue("2m") Duration commitInterval,
        @DefaultValue("30d") Duration history) {
    public WorkerProperties {
        groups = groups > 0 ? groups : Runtime.getRuntime().availableProcessors();
    }
}
