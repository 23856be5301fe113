package io.dredge.coordinator.delta;

import io.dredge.coordinator.queue.CommitConflictException;
import io.dredge.coordinator.queue.QueuedCommit;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.commit.JobFence;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.delta.log.LogListing;
import io.dredge.storage.EncryptingStorage;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import io.dredge.store.cleanup.ImportRecords;
import io.dredge.store.commit.DeltaHeadStore;
import io.dredge.store.table.ManagedTableRow;
import io.dredge.store.table.ManagedTableStore;
import io.dredge.store.table.ManagedTableStore.Change;
import io.dredge.store.table.RetiredFiles;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Appends to Delta logs. Storage holds the truth; the newest version is remembered so that a commit lists nothing. */
@Component
record DeltaLogAppender(
        Storage storage,
        DeltaHeadStore heads,
        TransactionTemplate transactions,
        ManagedTableStore rows,
        RetiredFiles retired,
        ImportRecords imports) {
    /** One log entry in a table's queue. */
    record Commit(
            DeltaLogAppender logs,
            ProposedLogEntry entry,
            Change change,
            String writer,
            @Nullable String rowLevelWriter,
            boolean onlyInTurn)
            implements QueuedCommit {
        @Override
        public Optional<Draft> draft(ManagedTableRow table) {
            return logs.draft(table, entry, change);
        }
    }

    /** Bars files from all later commits, unless a commit has come since an erasure saw that none names them. */
    QueuedCommit retirement(long nextVersion, List<String> files, Change change) {
        return table -> {
            requireNext(table, nextVersion, null);
            return storing(table, change, () -> retired.add(table.key(), files));
        };
    }

    /** Throws unless the version is the table's next, or this very entry has been written as it. */
    private void requireNext(ManagedTableRow table, long version, byte @Nullable [] content) {
        String root = TableFolder.of(table.location()).path();
        Optional<StoredFile> taken = storage.stat(LogListing.commitLocation(root, version));
        if (taken.isPresent()) {
            if (content == null
                    || taken.get().size() != content.length
                    || !Arrays.equals(storage.readAll(taken.get().location()), content)) {
                throw lost(version);
            }
            return;
        }
        long remembered = heads.version(table.key());
        if (remembered == version - 1
                && storage.stat(LogListing.commitLocation(root, Math.max(0, remembered)))
                        .isPresent()) {
            return;
        }
        NavigableMap<Long, StoredFile> commits = newestCommits(root, version);
        if (commits.containsKey(version)) {
            throw lost(version);
        }
        // An empty log is a table that is being made anew.
        long newest = commits.isEmpty()
                ? -1
                : isMadeAnew(table, root) ? commits.lastKey() : Math.max(remembered, commits.lastKey());
        if (version <= newest) {
            throw new DredgeException(
                    ErrorCode.WRONG_STATE,
                    "Version " + version + " of " + table.id()
                            + " was committed before, and its file is gone, so conflicts with it cannot be checked. The table is at version "
                            + newest + ": run the statement again");
        } else if (version > newest + 1) {
            throw new DredgeException(
                    ErrorCode.WRONG_STATE,
                    "Version " + version + " would leave a gap in the log of " + table.id()
                            + ", whose newest version is " + newest);
        }
    }

    /** The commits from the one before {@code version} on. Only a version that leaves a gap costs a whole listing. */
    private NavigableMap<Long, StoredFile> newestCommits(String root, long version) {
        NavigableMap<Long, StoredFile> commits =
                LogListing.from(storage, root, Math.max(0, version - 1)).commits();
        return commits.isEmpty() && version > 1 ? new LogListing(storage, root).commits() : commits;
    }

    /** Empty for a repeated request that has landed and been announced before. */
    private Optional<QueuedCommit.Draft> draft(ManagedTableRow table, ProposedLogEntry entry, Change change) {
        requireNext(table, entry.version(), entry.content());
        String location =
                LogListing.commitLocation(TableFolder.of(table.location()).path(), entry.version());
        if (heads.version(table.key()) >= entry.version()
                && storage.stat(location).isPresent()) {
            return Optional.empty();
        }
        requireNotRetired(table, entry);
        return storing(table, change, () -> {
            heads.set(table.key(), entry.version());
            imports.addBorrowed(table.key(), entry.borrowed());
            if (!encrypting(table, entry, change.fence()).writeIfAbsent(location, entry.content())) {
                throw lost(entry.version());
            }
        });
    }

    private void requireNotRetired(ManagedTableRow table, ProposedLogEntry entry) {
        try {
            if (table.hasRetiredFiles()) {
                retired.requireNone(table.key(), entry.added());
            }
        } catch (CommitFailedException e) {
            // As a lost race, it would be sent again unchanged.
            throw new DredgeException(ErrorCode.WRONG_STATE, String.valueOf(e.getMessage()), e);
        }
    }

    /** The row stays locked during the work, so that a fenced job's commit cannot slip in afterwards. */
    private Optional<QueuedCommit.Draft> storing(ManagedTableRow table, Change change, Runnable work) {
        return Optional.of(turns -> transactions.execute(status -> {
            Optional<ManagedTableRow> stored = rows.commit(table, turns, null, List.of(change));
            stored.ifPresent(row -> work.run());
            return stored;
        }));
    }

    /**
     * A writer's commit is encrypted like the files that it adds, as if the writer had stored it. Any other follows the
     * commit before it, since a job's files may be under a key that the writers have left behind.
     */
    private Storage encrypting(ManagedTableRow table, ProposedLogEntry entry, @Nullable JobFence fence) {
        String root = TableFolder.of(table.location()).path();
        return EncryptingStorage.beside(
                storage,
                commit -> Stream.concat(
                                entry.added().stream()
                                        .filter(file -> fence == null
                                                && Locations.canonical(file).startsWith(root + "/"))
                                        .limit(1),
                                entry.version() == 0
                                        ? Stream.empty()
                                        : LogListing.filesOf(root, entry.version() - 1).stream())
                        .toList());
    }

    /** Whether the log begins after the remembered version was written, which was then another table's. */
    private boolean isMadeAnew(ManagedTableRow table, String root) {
        return storage.stat(LogListing.commitLocation(root, 0))
                .filter(first -> heads.wasWrittenBefore(table.key(), first.modified()))
                .isPresent();
    }

    private static CommitConflictException lost(long version) {
        return new CommitConflictException("Version " + version + " has been committed by another writer", false);
    }
}
