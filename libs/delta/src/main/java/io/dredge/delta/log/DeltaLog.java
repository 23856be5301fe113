package io.dredge.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.LogAction;
import io.dredge.delta.actions.LogPaths;
import io.dredge.storage.LocalChecksums;
import io.dredge.storage.StoredFile;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A table's log, as one listing showed it. */
public final class DeltaLog {
    private static final int LISTINGS = 3;

    private final LogReader reader;
    private final String root;
    private final LogListing listing;
    private final HistoryHorizon horizon;
    private final DeltaSnapshot head;
    private final long firstCommit;
    /** From the first commit on, never falling. */
    private final Instant[] times;

    private DeltaLog(LogReader reader, String root, LogListing listing, HistoryHorizon recorded) {
        this.reader = reader;
        this.root = root;
        this.listing = listing;
        long newest = listing.entries().stream()
                .mapToLong(LogListing.Entry::version)
                .max()
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.FILE_NOT_FOUND,
                        "There is no Delta table at " + root + ": its _delta_log holds no commit"));
        commit(newest);
        HistoryHorizon stored = recorded.dataFrom() <= newest ? recorded : HistoryHorizon.NONE;
        head = new DeltaSnapshot(this, newest, checkpointAt(newest, stored).orElse(null));
        horizon = stored.tableId().equals(head.metadata().id()) ? stored : HistoryHorizon.NONE;
        long first = newest;
        while (first > horizon.logFrom() && listing.commits().containsKey(first - 1)) {
            first--;
        }
        firstCommit = first;
        times = new Instant[Math.toIntExact(newest - first + 1)];
        for (int i = 0; i < times.length; i++) {
            Instant written = commit(first + i).modified();
            times[i] = i > 0 && times[i - 1].isAfter(written) ? times[i - 1] : written;
        }
    }

    public static DeltaLog open(LogReader reader, String location) {
        for (int attempt = 1; ; attempt++) {
            try {
                String root = TableFolder.of(location).path();
                return of(reader, root, new LogListing(reader.storage(), root));
            } catch (DredgeException e) {
                // A listing that runs beside a commit or a cleanup can miss a file, or show one that then goes.
                if (e.code() != ErrorCode.FILE_NOT_FOUND || attempt == LISTINGS) {
                    throw e;
                }
            }
        }
    }

    private static DeltaLog of(LogReader reader, String root, LogListing listing) {
        HistoryHorizon horizon = listing.named(HistoryHorizon.NAME)
                .map(file -> HistoryHorizon.read(reader.storage(), file))
                .orElse(HistoryHorizon.NONE);
        DeltaLog log = new DeltaLog(reader, root, listing, horizon);
        log.requireNoneOverlooked();
        return log;
    }

    /** A listing in ranges can miss a new commit and show the next, which would pass for the start of the log. */
    private void requireNoneOverlooked() {
        if (firstCommit > horizon.logFrom() && listing.commits().lowerKey(firstCommit) != null) {
            String before = LogListing.commitLocation(root, firstCommit - 1);
            if (reader.storage().stat(before).isPresent()) {
                throw missing(before);
            }
        }
    }

    /** The log as it is now, from a listing of all of it. */
    public DeltaLog reopen() {
        return open(reader, root);
    }

    /**
     * The log with its newest commits. It is listed from this head's checkpoint on, so the new head rests on a fresh
     * listing alone. Older files are taken to be as they were, which is no ground for deleting anything. The whole log
     * is listed if the table was made anew, or its history was cut.
     */
    public DeltaLog advance() {
        long start = Math.max(0, head.version() - head.commitsSinceCheckpoint());
        LogListing newest = LogListing.from(reader.storage(), root, start);
        boolean continues = commit(head.version()).equals(newest.commits().get(head.version()))
                && newest.named(HistoryHorizon.NAME).equals(listing.named(HistoryHorizon.NAME));
        if (!continues) {
            return reopen();
        }
        try {
            DeltaLog next = of(reader, root, newest.continuing(listing, root));
            boolean whole = next.firstCommit <= head.version()
                    && Math.max(0, next.head.version() - next.head.commitsSinceCheckpoint()) >= start;
            return whole ? next : reopen();
        } catch (DredgeException e) {
            if (e.code() != ErrorCode.FILE_NOT_FOUND) {
                throw e;
            }
            return reopen();
        }
    }

    /** A commit's file as storage has it now, unless it has left the log. */
    public Optional<StoredFile> currentCommit(long version) {
        return Optional.ofNullable(listing.commits().get(version))
                .flatMap(file -> version >= listing.listedFrom()
                        ? Optional.of(file)
                        : reader.storage().stat(file.location()));
    }

    /** The same log, with every file read from storage again. */
    public DeltaLog uncached() {
        return new DeltaLog(new LogReader(reader.storage()), root, listing, horizon);
    }

    /** The same log, as it will be once a horizon is written. */
    public DeltaLog under(HistoryHorizon next) {
        return new DeltaLog(reader, root, listing, next);
    }

    public String root() {
        return root;
    }

    public LogReader reader() {
        return reader;
    }

    public LogListing listing() {
        return listing;
    }

    public HistoryHorizon horizon() {
        return horizon;
    }

    public DeltaSnapshot head() {
        return head;
    }

    /** Changes with every commit and every expiry. */
    public String state() {
        return head.metadata().id() + "/" + head.version() + "/" + firstCommit + "/" + firstRetained() + "/"
                + head.commitsSinceCheckpoint() + "/" + horizon.withdrawn().size();
    }

    /** Where the unbroken run of commits up to the newest begins. */
    public long firstCommit() {
        return firstCommit;
    }

    /** The oldest version that has not expired. */
    public long firstRetained() {
        return Math.max(firstCommit, horizon.dataFrom());
    }

    /** When a version's file was written, which is what Delta's retention goes by. */
    public Instant timeOf(long version) {
        return times[Math.toIntExact(version - firstCommit)];
    }

    public StoredFile commit(long version) {
        StoredFile file = listing.commits().get(version);
        if (file == null) {
            throw missing(LogListing.commitLocation(root, version));
        }
        return file;
    }

    /** The commits from one version to another, both included. */
    public List<StoredFile> commits(long from, long to) {
        return LongStream.rangeClosed(from, to).mapToObj(this::commit).toList();
    }

    public LogFileSummary summary(long version) {
        return reader.summary(commit(version));
    }

    /** Visits the actions of the commits from one version to another, with their versions. */
    public void read(long from, long to, ObjLongConsumer<LogAction> visitor) {
        List<StoredFile> files = commits(from, to);
        int[] at = {0};
        reader.read(files, (file, action) -> {
            while (!files.get(at[0]).equals(file)) {
                at[0]++;
            }
            visitor.accept(action, from + at[0]);
        });
    }

    /** The newest checkpoint at or before a version. */
    public Optional<LogListing.Checkpoint> checkpointAt(long version) {
        return checkpointAt(version, horizon);
    }

    private Optional<LogListing.Checkpoint> checkpointAt(long version, HistoryHorizon known) {
        return listing.checkpoints().stream()
                .filter(checkpoint ->
                        checkpoint.version() <= version && !known.withdrawn().contains(checkpoint.version()))
                .reduce((older, newer) -> newer);
    }

    /** Whether the log still holds all that a version is made of. */
    public boolean canRebuild(long version) {
        return version >= firstCommit
                && version <= head.version()
                && checkpointAt(version).map(LogListing.Checkpoint::version).orElse(-1L) >= firstCommit - 1;
    }

    public DeltaSnapshot at(long version) {
        if (version == head.version()) {
            return head;
        }
        if (!canRebuild(version)) {
            throw new DredgeException(
                    ErrorCode.VERSION_NOT_FOUND,
                    "Version " + version + " can no longer be rebuilt from the log of " + root);
        }
        return new DeltaSnapshot(this, version, checkpointAt(version).orElse(null));
    }

    /** The oldest version from which on every one can be rebuilt. */
    public long firstRebuildable() {
        return canRebuild(firstCommit)
                ? firstCommit
                : listing.checkpoints().stream()
                        .mapToLong(LogListing.Checkpoint::version)
                        .filter(this::canRebuild)
                        .findFirst()
                        .orElse(head.version());
    }

    /** Log files, and the files that hold the actions of the V2 checkpoints among them. */
    public List<StoredFile> withSidecars(List<LogListing.Entry> entries) {
        List<StoredFile> checkpoints = !listing.hasSidecars()
                ? List.of()
                : entries.stream()
                        .filter(entry -> entry.kind() == LogListing.Kind.CHECKPOINT
                                && entry.file().size() > 0)
                        .map(LogListing.Entry::file)
                        .toList();
        Stream<StoredFile> sidecars = reader.summaries(checkpoints).stream()
                .flatMap(summary -> summary.sidecars().stream())
                .flatMap(sidecar -> sidecarIfPresent(sidecar).stream());
        return Stream.concat(entries.stream().map(LogListing.Entry::file), sidecars)
                .toList();
    }

    StoredFile sidecar(LogAction.Sidecar sidecar) {
        return sidecarIfPresent(sidecar).orElseThrow(() -> missing(locationOf(sidecar)));
    }

    private Optional<StoredFile> sidecarIfPresent(LogAction.Sidecar sidecar) {
        return listing.at(locationOf(sidecar));
    }

    /** Sidecars always lie in the table's own log, however the checkpoint spells their paths. */
    private String locationOf(LogAction.Sidecar sidecar) {
        return LogPaths.resolve(root + LogListing.FOLDER + "/_sidecars", Locations.name(sidecar.path()));
    }

    /** Writes a file of the log's folder that is no commit, such as {@code _last_checkpoint}. */
    public void writeBeside(String name, Object content) {
        String location = root + LogListing.FOLDER + "/" + name;
        byte[] bytes = (DeltaLogJson.write(content) + "\n").getBytes(UTF_8);
        head().storage().write(location, bytes);
        LocalChecksums.update(reader.storage(), location, bytes);
    }

    /** Reads such a file. One that is missing or damaged says nothing. */
    public JsonNode readBeside(String name) {
        return DeltaLogJson.lenient(listing.named(name)
                .map(file -> new String(reader.storage().readAll(file.location()), UTF_8))
                .orElse(null));
    }

    public static DredgeException missing(String location) {
        return new DredgeException(ErrorCode.FILE_NOT_FOUND, "The log is damaged: " + location + " is missing");
    }
}
