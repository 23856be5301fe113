package io.dredge.core.cleanup;

/** What expiry and orphan cleanup need of a table. */
public interface Cleanable {}
