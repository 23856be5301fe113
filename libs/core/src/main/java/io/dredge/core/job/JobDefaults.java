package io.dredge.core.job;

import io.dredge.core.table.Table;
import java.util.Map;

/** The options that a job gets where its request is silent: the table's own properties, then its policies. */
public interface JobDefaults {
    Map<String, Object> of(Table table, String jobType);
}
