package io.dredge.worker.health;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * @param threads how many tables this worker measures at once
 * @param minInterval a table that keeps changing is measured at most this often
 * @param pollInterval the longest time between two looks at a table whose commits send no event
 * @param history how long past scores are kept
 * @param worstTables how many tables have metrics of their own for being the worst
 * @param monitoredTables and how many because a policy asks for it
 */
@ConfigurationProperties("dredge.health")
public record HealthProperties(
        @DefaultValue("4") int threads,
        @DefaultValue("2s") Duration minInterval,
        @DefaultValue("5m") Duration pollInterval,
        @DefaultValue("400d") Duration history,
        @DefaultValue("100") int worstTables,
        @DefaultValue("400") int monitoredTables) {}
