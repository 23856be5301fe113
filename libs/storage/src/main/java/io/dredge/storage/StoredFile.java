package io.dredge.storage;

import java.time.Instant;

/** A file as a listing shows it. Its location is exact: it is never normalised or decoded. */
public record StoredFile(String location, long size, Instant modified) {}
