package io.dredge.storage;

import java.time.Instant;

/** One version of a key in a versioned bucket. A delete marker has no content, but it keeps the key's name. */
public record StoredVersion(String location, String id, long size, Instant modified, boolean deleteMarker) {}
