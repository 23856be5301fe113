package io.dredge.iceberg.cleanup;

import io.dredge.core.cleanup.Cleanable;
import io.dredge.iceberg.IcebergContext;

public record IcebergCleanup(IcebergContext context) implements Cleanable {}
