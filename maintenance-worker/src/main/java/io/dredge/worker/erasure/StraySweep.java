package io.dredge.worker.erasure;

import io.dredge.core.cleanup.Copies;
import io.dredge.core.cleanup.Folder;
import io.dredge.core.cleanup.Layout;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.Parallel;
import io.dredge.core.cleanup.Reachable;
import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.Search;
import io.dredge.core.erasure.Stray;
import io.dredge.core.erasure.Verdict;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.platform.erasure.ErasureProperties;
import io.dredge.platform.erasure.TableProgress;
import io.dredge.storage.StoredVersion;
import io.dredge.storage.UnfinishedUpload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Clears a table's folders of the files that it does not name and that hold someone, or cannot be shown not to. */
final class StraySweep {
    private static final int MOST_PASSES = 4;
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);
    /** A file that was written to this recently will be finished soon, so waiting for it is no obstacle. */
    private static final Duration BEING_WRITTEN = Duration.ofSeconds(20);

    private static final String COMPACTED = "compacted-";
    /** What Dredge's own writes to a local disk are called until they are whole. */
    private static final String PARTIAL = ".partial";

    private final TableWork work;
    private final StrayListing listing;
    private final TableProgress progress;
    private final ErasureProperties properties;
    private final Search search;
    private final Reachable reachable = new Reachable();
    private final Map<Stray, Verdict> verdicts = new ConcurrentHashMap<>();

    /** What one look at storage has decided. */
    private static final class Pass {
        /** No writer can commit these. */
        final List<Stray> doomed = new ArrayList<>();
        /** These go once no writer can commit them. */
        final List<Stray> toFence = new ArrayList<>();
        /** These may be whole, and clean, a moment later. */
        final List<Stray> unfinished = new ArrayList<>();
        /** These hold someone, and may be another table's. */
        final List<Stray> foreign = new ArrayList<>();

        long unread;
    }

    StraySweep(TableWork work, StrayListing listing) {
        this.work = work;
        this.listing = listing;
        progress = work.progress();
        properties = work.services().properties();
        search = work.search();
    }

    /** Says whether a look at storage found nothing left to do. If not, the progress says why. */
    boolean clear() {
        progress.firstListedAt = Objects.requireNonNullElse(progress.firstListedAt, work.now());
        work.job().reload().cleanup().walk(reachable);
        for (int number = 0; number < MOST_PASSES; number++) {
            StrayListing.Listing found =
                    listing.list(work.job().table().cleanup().layout(), reachable);
            Table table = work.job().reload();
            table.cleanup().walk(reachable);
            Pass pass = judge(table, found);
            List<Stray> waiting = fence(table.erasure(), pass);
            if (progress.held) {
                return false;
            }
            if (pass.doomed.isEmpty()) {
                return !isObstructed(table, pass, waiting) && removeFolders(table.erasure());
            }
            if (!destroy(pass.doomed, found.uploads())) {
                return false;
            }
        }
        progress.obstacle = "Files that hold the person keep appearing in the table's folders";
        return false;
    }

    private Pass judge(Table table, StrayListing.Listing found) {
        List<Stray> strays = found.strays().stream()
                .filter(stray -> stray.version() != null || !reachable.contains(stray.location()))
                .collect(Collectors.toCollection(ArrayList::new));
        Layout layout = table.cleanup().layout();
        Pass pass = new Pass();
        strays.removeIf(stray -> isOutdatedCopy(table, layout, stray) && pass.doomed.add(stray));
        Parallel.forEach(
                strays.stream().filter(stray -> !verdicts.containsKey(stray)).toList(),
                stray -> verdicts.put(stray, inspect(table.erasure(), stray)));
        for (Stray stray : strays) {
            boolean own = !found.shared()
                    && Folder.holding(layout.folders(), stray.location())
                            .filter(Folder::exclusive)
                            .isPresent();
            sort(
                    stray,
                    Objects.requireNonNull(verdicts.get(stray)),
                    own || !stray.origin().equals(stray.location()),
                    pass);
        }
        for (UnfinishedUpload upload : found.uploads()) {
            Stray stray =
                    new Stray(upload.location(), upload.location(), null, 0, upload.started(), Stray.Kind.UNREFERENCED);
            boolean named = inspect(table.erasure(), stray) == Verdict.HOLDS_SOMEONE;
            sort(stray, named ? Verdict.HOLDS_SOMEONE : Verdict.UNDECODABLE, !found.shared(), pass);
        }
        if (progress.unfinished == null) {
            progress.unfinished = locations(Stream.concat(pass.unfinished.stream(), pass.toFence.stream())
                    .toList());
        }
        progress.notes = pass.unread == 0
                ? List.of()
                : List.of(
                        pass.unread
                                + " files in hidden or shared folders could not be decoded. They are not the table's, and were left");
        return pass;
    }

    /** A copy of the metadata in another format can be made again. Those made since the erasure's commit are clean. */
    private boolean isOutdatedCopy(Table table, Layout layout, Stray stray) {
        return stray.modified().isBefore(Objects.requireNonNull(progress.firstListedAt))
                && Copies.versionOf(layout.folders(), stray.location())
                        .filter(version -> !table.version().equals(Optional.of(version)))
                        .isPresent();
    }

    private void sort(Stray stray, Verdict verdict, boolean own, Pass pass) {
        boolean holds = verdict == Verdict.HOLDS_SOMEONE;
        if (verdict == Verdict.CLEAN) {
            return;
        }
        if (!holds && (!own || stray.kind() == Stray.Kind.HIDDEN)) {
            pass.unread += stray.location().endsWith(".crc") ? 0 : 1;
        } else if (!own) {
            pass.foreign.add(stray);
        } else if (stray.kind() == Stray.Kind.DISCARDED || stray.version() != null || isOwnLeftover(stray)) {
            pass.doomed.add(stray);
        } else if (holds || isOlder(stray, properties.stalledWrite()) || isOlder(stray, properties.orphanAge())) {
            pass.toFence.add(stray);
        } else {
            pass.unfinished.add(stray);
        }
    }

    /** This job holds the table, so no other is writing to it. */
    private boolean isOwnLeftover(Stray stray) {
        String name = Locations.name(stray.location());
        return name.startsWith(Search.OUTPUT_PREFIX)
                || name.startsWith(COMPACTED)
                || (name.endsWith(PARTIAL) && isOlder(stray, BEING_WRITTEN));
    }

    /** Dooms what can no longer be committed, and returns the rest. */
    private List<Stray> fence(Erasable table, Pass pass) {
        if ((pass.toFence.isEmpty() && pass.doomed.isEmpty()) || work.isHeld()) {
            return List.of();
        }
        boolean fenced = !pass.toFence.isEmpty() && table.retire(locations(pass.toFence));
        Map<Boolean, List<Stray>> going = pass.toFence.stream()
                .collect(Collectors.partitioningBy(stray -> fenced || isOlder(stray, properties.orphanAge())));
        pass.doomed.addAll(going.getOrDefault(true, List.of()));
        return going.getOrDefault(false, List.of());
    }

    private boolean destroy(List<Stray> doomed, List<UnfinishedUpload> uploads) {
        Set<String> present = locations(
                doomed.stream().filter(stray -> stray.version() == null).toList());
        List<String> survivors =
                present.stream().filter(progress.condemned::contains).sorted().toList();
        progress.condemned.addAll(present);
        if (uploads.stream().anyMatch(upload -> present.contains(upload.location()))) {
            work.services().deleter().abortUploads(work.job(), upload -> present.contains(upload.location()));
        }
        // A query may still be reading a file that has only just left the table.
        boolean read = survivors.isEmpty()
                && doomed.stream()
                        .anyMatch(stray -> stray.kind() == Stray.Kind.UNREFERENCED
                                && verdicts.get(stray) == Verdict.HOLDS_SOMEONE);
        work.condemn(present, read ? work.endOfGrace(work.now()) : Instant.EPOCH);
        work.services()
                .deleter()
                .enlistOldVersions(
                        work.job(),
                        work.batch().id(),
                        doomed.stream()
                                .flatMap(stray -> Stream.ofNullable(stray.version())
                                        .map(id -> new StoredVersion(
                                                stray.location(), id, stray.size(), stray.modified(), false)))
                                .toList());
        if (!work.destroy()) {
            return false;
        }
        for (String survivor : survivors) {
            if (listing.storage().stat(survivor).isPresent()) {
                progress.obstacle = survivor + " holds the person, and another table still reads it";
                return false;
            }
        }
        return true;
    }

    private boolean isObstructed(Table table, Pass pass, List<Stray> unfenced) {
        if (!pass.foreign.isEmpty()) {
            Reachable theirs = listing.ofOtherTables(table);
            pass.foreign.removeIf(stray -> stray.version() == null && theirs.contains(stray.location()));
        }
        for (Stray stray : pass.foreign) {
            progress.obstacle = stray.location() + " holds the person, in a folder that other tables may share, where"
                    + " Dredge deletes no leftovers. Delete it, or have Dredge manage the table that it belongs to";
            return true;
        }
        Set<String> awaited = Objects.requireNonNull(progress.unfinished);
        List<Stray> waiting = Stream.concat(
                        unfenced.stream(), pass.unfinished.stream().filter(stray -> awaited.contains(stray.location())))
                .toList();
        for (Stray stray : waiting) {
            progress.notBefore = work.now().plus(LOOK_AGAIN);
            boolean holds = verdicts.get(stray) == Verdict.HOLDS_SOMEONE;
            // A holder that could not be fenced because it has just been committed is found by the next look.
            if (holds ? !progress.sighted.add(stray.location()) : isOlder(stray, BEING_WRITTEN)) {
                progress.obstacle = stray.location() + (holds ? " holds the person" : " cannot be read yet")
                        + ", and may be a running writer's. The request waits until it is committed, removed or old";
            }
        }
        return !waiting.isEmpty();
    }

    private boolean removeFolders(Erasable table) {
        Map<String, String> remaining = work.services().deleter().removeFolders(work.job(), folder -> {
            Stray name = new Stray(folder, folder, null, 0, Instant.EPOCH, Stray.Kind.DISCARDED);
            return inspect(table, name) == Verdict.HOLDS_SOMEONE && !work.isHeld();
        });
        remaining.forEach(
                (folder, cause) -> progress.obstacle = "The folder " + folder + " names the person: " + cause);
        return progress.obstacle == null;
    }

    private Verdict inspect(Erasable table, Stray stray) {
        try {
            return table.inspect(search, stray);
        } catch (DredgeException e) {
            if (e.code() == ErrorCode.FILE_NOT_FOUND) {
                return Verdict.CLEAN;
            }
            throw e;
        }
    }

    private boolean isOlder(Stray stray, Duration age) {
        return stray.modified().isBefore(work.now().minus(age));
    }

    private static Set<String> locations(List<Stray> strays) {
        return strays.stream().map(Stray::location).collect(Collectors.toSet());
    }
}
