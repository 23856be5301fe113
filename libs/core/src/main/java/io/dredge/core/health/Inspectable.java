package io.dredge.core.health;

/** What health and policies read from a table's metadata. */
public interface Inspectable {}
