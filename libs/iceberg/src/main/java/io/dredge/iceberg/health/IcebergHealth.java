package io.dredge.iceberg.health;

import io.dredge.core.health.Inspectable;
import io.dredge.iceberg.IcebergContext;

public record IcebergHealth(IcebergContext context) implements Inspectable {}
