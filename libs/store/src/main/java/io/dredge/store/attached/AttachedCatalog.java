package io.dredge.store.attached;

import io.dredge.iceberg.attached.CatalogSettings;
import java.time.Instant;
import java.util.UUID;

/** An attached catalog. Its key is new each time that its name is attached. */
public record AttachedCatalog(UUID key, String name, long revision, CatalogSettings settings, Instant attachedAt) {}
