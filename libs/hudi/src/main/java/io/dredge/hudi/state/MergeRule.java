package io.dredge.hudi.state;

import java.util.List;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableVersion;

/**
 * How a table decides between two rows with one key.
 *
 * @param ordering the fields that decide; none if the later commit always wins
 * @param plain a whole row wins or loses, and only Hudi's own marks delete one
 */
public record MergeRule(RecordMergeMode mode, List<String> ordering, boolean plain) {
    public static MergeRule of(HoodieTableConfig config) {
        RecordMergeMode mode = config.getTableVersion().greaterThanOrEquals(HoodieTableVersion.NINE)
                ? config.getRecordMergeMode()
                : HoodieTableConfig.inferMergingConfigsForPreV9Table(
                                config.getRecordMergeMode(),
                                config.getPayloadClass(),
                                config.getRecordMergeStrategyId(),
                                config.getOrderingFieldsStr().orElse(null),
                                config.getTableVersion())
                        .getLeft();
        return new MergeRule(
                mode,
                mode == RecordMergeMode.COMMIT_TIME_ORDERING ? List.of() : config.getOrderingFields(),
                mode != RecordMergeMode.CUSTOM
                        && config.getPartialUpdateMode().isEmpty()
                        && config.getTableMergeProperties().isEmpty());
    }
}
