package io.dredge.worker.erasure;

import java.util.UUID;

/** A Spring event, before a request completes: whatever is stored of this table's paths and values must go. */
public record TableErased(UUID tableKey) {}
