package io.dredge.delta.cleanup;

import io.dredge.core.cleanup.FileKind;
import io.dredge.core.cleanup.TableFile;
import io.dredge.delta.commit.DeltaContext;
import io.dredge.delta.log.Checkpoints;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.FileAction;
import io.dredge.delta.log.Horizon;
import io.dredge.delta.log.Listing;
import io.dredge.delta.log.LogPaths;
import io.dredge.delta.log.Vector;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Visits what a table needs from one version on. */
public final class Walk {
    private static final List<String> BESIDE_THE_LOG =
            List.of(Checkpoints.POINTER, Horizon.NAME, DeltaContext.LAST_COMMIT, "_last_vacuum_info");

    private final DeltaLog log;
    private final Consumer<TableFile> visitor;

    public Walk(DeltaLog log, Consumer<TableFile> visitor) {
        this.log = log;
        this.visitor = visitor;
    }

    public void from(long oldest) {
        LogRetention retention = new LogRetention(log, Instant.now());
        retention.requireWhole();
        retention
                .files(retention.start(oldest), true)
                .forEach(file -> visitor.accept(new TableFile(file.location(), FileKind.METADATA, file.size())));
        BESIDE_THE_LOG.forEach(
                name -> visitor.accept(new TableFile(log.root() + Listing.FOLDER + "/" + name, FileKind.METADATA, 0)));
        AtomicLong live = new AtomicLong();
        log.head().forEachFile(file -> {
            live.incrementAndGet();
            visit(file);
        });
        retention.requireCount(live.get());
        boolean feedReadsRemoved = feedReadsRemoved(log, oldest);
        log.read(oldest, log.head().version(), (action, version) -> {
            if (action.cdc() != null) {
                visit(action.cdc());
            } else if (action.remove() != null
                    && (version > oldest || (feedReadsRemoved && action.remove().dataChange()))) {
                visit(action.remove());
            }
        });
    }

    /** Without change files, a version's change feed is read from the files that it removed. */
    public static boolean feedReadsRemoved(DeltaLog log, long version) {
        return log.head().metadata().changeFeed()
                && log.summary(version).changeFiles() == 0
                && version > log.horizon().logFrom();
    }

    /** Visits a data file, and the file that holds its deletion vector. */
    public void visit(FileAction file) {
        visitor.accept(new TableFile(LogPaths.resolve(log.root(), file.path()), FileKind.DATA, file.bytes()));
        Vector vector = file.deletionVector();
        if (vector != null) {
            vector.location(log.root())
                    .ifPresent(location ->
                            visitor.accept(new TableFile(location, FileKind.DELETES, vector.sizeInBytes())));
        }
    }
}
