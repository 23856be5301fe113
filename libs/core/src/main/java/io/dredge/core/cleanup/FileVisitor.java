package io.dredge.core.cleanup;

/** Receives a table's files. Calls can come from several threads, but never two at once. */
@FunctionalInterface
public interface FileVisitor {
    void visit(TableFile file);

    /**
     * Whether to visit and open a file that lists other files. Such a file never changes, so a visitor that has seen
     * it before can decline.
     */
    default boolean enters(String location, FileKind kind) {
        return true;
    }
}
