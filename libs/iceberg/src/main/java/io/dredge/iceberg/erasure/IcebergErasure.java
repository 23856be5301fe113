package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.Erasable;
import io.dredge.iceberg.IcebergContext;

public record IcebergErasure(IcebergContext context) implements Erasable {}
