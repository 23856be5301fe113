package io.dredge.rewrite.schema;

import io.dredge.rewrite.encoding.Values;

/** Turns a stored value into the same value of a wider type. */
public interface Conversion {
    void convert(Values from, int index, Values to);
}
