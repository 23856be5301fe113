package io.dredge.core.manifests;

/** What rewriting manifests needs of a table. */
public interface Reindexable {}
