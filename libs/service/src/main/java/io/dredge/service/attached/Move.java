package io.dredge.service.attached;

import org.jspecify.annotations.Nullable;

/**
 * A request to move an attached table into Dredge's catalog.
 *
 * @param name its {@code namespace.table} there; by default the one that it has
 * @param confirm the caller knows that this REST catalog keeps the files of a table that is dropped without purge
 */
public record Move(@Nullable String name, boolean confirm) {}
