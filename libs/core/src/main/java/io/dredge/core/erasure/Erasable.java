package io.dredge.core.erasure;

/** What erasure needs of a table. */
public interface Erasable {}
