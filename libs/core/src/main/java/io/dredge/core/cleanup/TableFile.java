package io.dredge.core.cleanup;

/** @param bytes zero where the table does not record the size */
public record TableFile(String location, FileKind kind, long bytes) {}
