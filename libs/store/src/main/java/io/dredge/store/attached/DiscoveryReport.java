package io.dredge.store.attached;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the last look at a catalog went.
 *
 * @param error why the catalog could not be listed
 * @param skipped the first tables and namespaces that were passed over, with the cause
 */
public record DiscoveryReport(@Nullable String error, int skippedCount, Map<String, String> skipped) {}
