package io.dredge.core.erasure.state;

/**
 * A file that a dry run would destroy, or that a request waits for.
 *
 * @param id names it in a confirmation, and changes when the file does
 * @param path with {@code ***} in place of whatever could be an identifier
 * @param holdsPerson if not, it cannot be decoded or goes along with a file that does
 */
public record AffectedFile(
        String id, String table, String path, long bytes, Kind kind, boolean holdsPerson, Action action) {

    public enum Kind {
        /** Some version of the table needs it now. */
        REFERENCED,
        UNREFERENCED,
        UNFINISHED_UPLOAD,
        TRASH,
        OLD_VERSION
    }

    public enum Action {
        DESTROY,
        /** A writer may yet commit it. */
        WAIT,
        /** It is not the table's own. */
        ASK
    }
}
