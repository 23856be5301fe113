package io.dredge.core.erasure;

/** What a file that the table does not reach turned out to be. */
public enum InspectionVerdict {
    CLEAN,
    HOLDS_SOMEONE,
    UNDECODABLE;

    /** The verdict on a file that was decoded whole. */
    public static InspectionVerdict of(boolean holdsSomeone) {
        return holdsSomeone ? HOLDS_SOMEONE : CLEAN;
    }
}
