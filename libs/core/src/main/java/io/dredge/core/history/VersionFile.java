package io.dredge.core.history;

/** @param partition its values as a path, such as {@code day=2027-01-02}; empty without partitioning */
public record VersionFile(String location, Content content, String partition, long bytes, long rows) {
    public enum Content {
        DATA,
        POSITION_DELETES,
        EQUALITY_DELETES,
        /** Hudi's updates and deletes, not merged yet. */
        LOG,
        /** Delta's change data feed. */
        CHANGE_DATA
    }
}
