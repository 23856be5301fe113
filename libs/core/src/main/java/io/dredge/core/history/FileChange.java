package io.dredge.core.history;

/** A file that a commit added or removed. */
public record FileChange(boolean added, VersionFile file) {}
