package io.dredge.worker.erasure;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.cleanup.ReachableFiles;
import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.cleanup.TrashLocations;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.core.table.TableRef;
import io.dredge.storage.StoredFile;
import io.dredge.storage.StoredVersion;
import io.dredge.store.cleanup.DeletionProgress;
import io.dredge.store.erasure.AffectedFile;
import io.dredge.store.erasure.AffectedFile.Action;
import io.dredge.store.erasure.TableProgress;
import io.dredge.tables.erasure.UnreferencedContent;
import io.dredge.tables.erasure.UnreferencedFileSearch;
import io.dredge.worker.erasure.UnreferencedFileReview.Decision;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * An engine deletes the files of a table that it drops with PURGE, while the catalog still keeps the table. What it
 * leaves in the folder is searched without the table, which nobody can restore or commit to.
 */
@Component
record PurgedTables(JdbcClient jdbc, UnreferencedFileLister listing) {
    private static final Pattern OWN =
            Pattern.compile("(?s)(?:data|metadata)/.*\\.(?:parquet|orc|avro|puffin|stats|metadata\\.json(?:\\.gz)?)");
    private static final Pattern MARKS_A_TABLE =
            Pattern.compile("(?s).*(?:\\.metadata\\.json(?:\\.gz)?|/_delta_log/.*|/\\.hoodie/.*)");

    boolean isPurged(TableRef table) {
        return table.dropped()
                && jdbc.sql(
                                "select metadata_location from managed_table where key = ? and metadata_location is not null")
                        .param(table.key())
                        .query(String.class)
                        .optional()
                        .filter(metadata -> listing.storage().stat(metadata).isEmpty())
                        .isPresent();
    }

    List<AffectedFile> preview(TableErasureContext erasure) {
        FileDescriptions descriptions = new FileDescriptions(erasure, listing.vault());
        return review(erasure).stream().map(descriptions::of).toList();
    }

    /** Says whether nothing is left to do. If not, the progress says why. */
    boolean clear(TableErasureContext erasure) {
        TableProgress progress = erasure.progress();
        FileDescriptions descriptions = new FileDescriptions(erasure, listing.vault());
        ReviewedFiles files = ReviewedFiles.of(
                review(erasure), listing.answers().ofBatch(erasure.batch().id()), descriptions);
        if (!files.toDelete().isEmpty() && erasure.isHeld()) {
            return false;
        }
        List<UnreferencedFile> toDelete =
                files.toDelete().stream().map(Decision::unreferenced).toList();
        DeletionProgress done = erasure.services()
                .deleter()
                .destroyInPurgedTable(
                        erasure.job(),
                        erasure.batch().id(),
                        toDelete.stream()
                                .filter(unreferenced -> unreferenced.version() == null)
                                .map(UnreferencedFile::location)
                                .toList(),
                        toDelete.stream()
                                .flatMap(UnreferencedFileReview::asOldVersion)
                                .toList());
        progress.filesDestroyed = Math.max(progress.filesDestroyed, done.removedFiles());
        done.failure().ifPresent(cause -> progress.obstacle = "Storage does not let a file be destroyed: " + cause);
        done.nextDue().ifPresent(due -> progress.notBefore = due);
        progress.awaited = files.awaited().stream().map(descriptions::of).toList();
        progress.awaited.stream()
                .findFirst()
                .ifPresent(first -> progress.obstacle = descriptions.obstacle(first, progress.awaited.size() - 1));
        progress.keptFiles = files.keptByRequest(
                erasure.people(), subjects -> inspector(new IdentitySearch(subjects, progress.declaration)));
        progress.notes = List.of("The table was dropped and purged, so only what was left in its folder was searched");
        progress.checked = null;
        progress.checkedAt = erasure.now();
        return done.waiting() == 0 && progress.awaited.isEmpty();
    }

    private List<Decision> review(TableErasureContext erasure) {
        TableRef table = erasure.job().ref();
        TableFolder home = TableFolder.of(table.location());
        List<UnreferencedFile> unreferencedFiles = list(home);
        // Another table may have been made in the folder since.
        boolean alone = unreferencedFiles.stream()
                .noneMatch(unreferenced -> unreferenced.version() == null
                        && unreferenced.origin().equals(unreferenced.location())
                        && MARKS_A_TABLE.matcher(unreferenced.location()).matches());
        ReachableFiles theirs = new ReachableFiles();
        listing.overlapping().walkSharing(table, List.of(home), theirs);
        UnreferencedFileInspector inspector =
                inspector(new IdentitySearch(erasure.people().subjects(), erasure.progress().declaration));
        Queue<Decision> decisions = new ConcurrentLinkedQueue<>();
        ParallelCalls.forEach(unreferencedFiles, unreferenced -> {
            if (unreferenced.version() == null && theirs.contains(unreferenced.location())) {
                return;
            }
            InspectionVerdict verdict = inspector.inspect(unreferenced);
            boolean own = alone && unreferenced.kind() != UnreferencedFile.Kind.FOREIGN;
            if (verdict == InspectionVerdict.HOLDS_SOMEONE || (own && verdict == InspectionVerdict.UNDECODABLE)) {
                decisions.add(new Decision(
                        unreferenced,
                        false,
                        verdict == InspectionVerdict.HOLDS_SOMEONE,
                        own ? Action.DESTROY : Action.ASK));
            }
        });
        return List.copyOf(decisions);
    }

    /** With no schema left, Parquet's field ids say which columns were declared, and other formats are not decoded. */
    private UnreferencedFileInspector inspector(IdentitySearch search) {
        SubjectTextMatcher people = new SubjectTextMatcher(search.subjects());
        return new UnreferencedFileInspector(listing.storage(), search.subjects(), unreferenced -> {
            UnreferencedContent content = new UnreferencedContent(listing.storage(), unreferenced);
            if (people.distinctlyIn(unreferenced.origin())) {
                return InspectionVerdict.HOLDS_SOMEONE;
            }
            return unreferenced.size() == 0
                    ? InspectionVerdict.CLEAN
                    : content.decode(
                            () -> InspectionVerdict.of(
                                    new UnreferencedFileSearch(search, List.of()).findsSomeone(content.asParquet())),
                            people::distinctlyIn);
        });
    }

    private List<UnreferencedFile> list(TableFolder home) {
        List<UnreferencedFile> unreferencedFiles = new ArrayList<>();
        try (Stream<StoredFile> files = listing.storage().list(home.path());
                Stream<StoredVersion> versions = listing.storage().listOldVersions(home.path())) {
            files.forEach(file -> unreferencedFiles.add(
                    unreferenced(home, Locations.canonical(file.location()), null, file.size(), file.modified())));
            versions.forEach(old -> unreferencedFiles.add(
                    unreferenced(home, old.location(), old.id(), old.deleteMarker() ? 0 : old.size(), old.modified())));
        }
        unreferencedFiles.removeIf(unreferenced -> unreferenced.location().endsWith("/")
                || UnreferencedFileLister.checksummed(unreferenced.location()).isPresent());
        return unreferencedFiles;
    }

    private static UnreferencedFile unreferenced(
            TableFolder home, String location, @Nullable String version, long size, Instant modified) {
        String origin = TrashLocations.entry(List.of(home), location)
                .map(TrashLocations.Entry::original)
                .orElse(location);
        boolean own = home.holds(origin) && OWN.matcher(home.relative(origin)).matches();
        return new UnreferencedFile(
                location,
                origin,
                version,
                size,
                modified,
                own ? UnreferencedFile.Kind.DISCARDED : UnreferencedFile.Kind.FOREIGN);
    }
}
