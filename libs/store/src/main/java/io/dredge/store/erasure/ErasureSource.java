package io.dredge.store.erasure;

/** How a request came in. */
public enum ErasureSource {
    API,
    CSV,
    OPENDSR,
    /** Made from the keyed hashes of a completed request. */
    REPEAT;

    /** Points at an identity without quoting it. */
    public String describe(int place) {
        return (this == CSV ? "The identity on line " : "Identity ") + place;
    }
}
