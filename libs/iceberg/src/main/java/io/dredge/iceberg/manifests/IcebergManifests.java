package io.dredge.iceberg.manifests;

import io.dredge.core.manifests.Reindexable;
import io.dredge.iceberg.IcebergContext;

public record IcebergManifests(IcebergContext context) implements Reindexable {}
