package io.dredge.rewrite.column;

/** Takes one leaf's entries in order. A batch is valid only during the call. */
public interface BatchSink {
    void append(ColumnBatch batch);

    /** Called before a page of so many bytes is decoded for this sink. */
    default void expect(long pageSize) {}
}
