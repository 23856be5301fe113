package io.dredge.core.compaction;

/** What compaction needs of a table. */
public interface Compactable {}
