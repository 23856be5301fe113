package io.dredge.iceberg.compaction;

import io.dredge.core.compaction.Compactable;
import io.dredge.iceberg.IcebergContext;

public record IcebergCompaction(IcebergContext context) implements Compactable {}
