package io.dredge.rewrite;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.rewrite.model.Merge;
import io.dredge.rewrite.model.Redaction;
import io.dredge.rewrite.model.RewriteResult;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.Storage;

/**
 * Rewrites and scans Parquet files. An engine is cheap to make and safe for many threads: all engines in a JVM share
 * one set of threads and one memory budget, and a call waits for its share.
 *
 * <p>Failures are {@link DredgeException}s that name the file and never hold a value:
 *
 * <ul>
 *   <li>{@link ErrorCode#UNSUPPORTED}: the file may be sound, but the engine cannot rewrite it (encryption, a codec, a
 *       change of type), so take a row path;
 *   <li>{@link ErrorCode#CORRUPT_FILE}, or whatever the storage reports;
 *   <li>{@link ErrorCode#FENCED}: the calling thread was interrupted, and its flag is still set.
 * </ul>
 *
 * The engine deletes nothing. A failed call abandons the file it was writing; outputs it had finished stay behind.
 */
public final class RewriteEngine {
    public RewriteEngine(Storage storage) {}

    /** Joins files, and sorts their rows if the request has an order. */
    public RewriteResult merge(Merge request) {
        throw new DredgeException(ErrorCode.UNSUPPORTED, "The engine cannot merge yet");
    }

    /** Rewrites one file without some rows or values. The result has one file, or none if no row remains. */
    public RewriteResult redact(Redaction request) {
        throw new DredgeException(ErrorCode.UNSUPPORTED, "The engine cannot redact yet");
    }

    /** Reads a file's footer. */
    public ParquetFile open(String location, long size) {
        throw new DredgeException(ErrorCode.UNSUPPORTED, "The engine cannot scan yet");
    }
}
