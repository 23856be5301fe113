package io.dredge.core.table;

import java.util.UUID;

/**
 * A table that Dredge manages.
 *
 * @param key stays the same through renames, and is never reused
 * @param id what users call it: {@code catalog.namespace.table}
 * @param byLocation its state is read from storage, not from the coordinator's catalog
 * @param dropped dropped from the catalog, but its files are still kept
 */
public record TableRef(
        UUID key, String id, Format format, String location, Writers writers, boolean byLocation, boolean dropped) {}
