package io.dredge.iceberg.manifests;

import static java.util.Objects.requireNonNull;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.commit.CommitJournal;
import io.dredge.core.manifests.ManifestSummary;
import io.dredge.core.manifests.Reindexable;
import io.dredge.iceberg.catalog.IcebergCommits;
import io.dredge.iceberg.catalog.IcebergContext;
import io.dredge.iceberg.files.PartitionId;
import io.dredge.iceberg.manifests.ManifestReader.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.TypeUtil;

public record IcebergManifests(IcebergContext context) implements Reindexable {
    private static final int BYTES_FOR_AN_ENTRY = 1_000;
    private static final int BYTES_FOR_A_COLUMN = 400;

    @Override
    public long targetBytes() {
        return context.metadata()
                .propertyAsLong(
                        TableProperties.MANIFEST_TARGET_SIZE_BYTES, TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    }

    /** Leaves out those of a spec whose partition column was dropped, as their values cannot be written again. */
    @Override
    public List<ManifestSummary> list() {
        TableMetadata table = context.metadata();
        return manifests(table).stream()
                .filter(manifest -> PartitionId.isKnown(table.spec(manifest.partitionSpecId())))
                .map(manifest -> new ManifestSummary(
                        manifest.path(),
                        manifest.content() + "/" + manifest.partitionSpecId(),
                        manifest.length(),
                        ListedManifest.liveFiles(manifest)))
                .toList();
    }

    @Override
    public int rewrite(List<List<ManifestSummary>> groups, CommitJournal<Integer> journal) {
        String commit = UUID.randomUUID().toString();
        TableMetadata table = context.metadata();
        Map<String, ManifestFile> byLocation = manifests(table).stream()
                .collect(Collectors.toMap(ManifestFile::path, Function.identity(), (one, same) -> one));
        Set<String> replaced = new HashSet<>();
        groups.forEach(group -> group.forEach(manifest -> replaced.add(manifest.location())));
        List<ManifestFile> joined = new ArrayList<>();
        ReplaceSnapshot.Edit edit = (self, base, head, summary) -> {
            List<ManifestFile> next =
                    new ArrayList<>(head.allManifests(context.backend().io()));
            int before = next.size();
            // Not by path: after an upgrade to format version 3, a writer's first commit gives old manifests row ids.
            next.removeIf(manifest -> replaced.contains(manifest.path())
                    && Objects.equals(
                            manifest.firstRowId(),
                            requireNonNull(byLocation.get(manifest.path())).firstRowId()));
            ValidationException.check(
                    before - next.size() == replaced.size(), "a writer replaced one of the manifests");
            ValidationException.check(base.formatVersion() == table.formatVersion(), "its format version was raised");
            next.addAll(joined);
            summary.set("dredge.job", "rewrite-manifests");
            summary.set(IcebergCommits.ID, commit);
            return next;
        };
        ReplaceSnapshot snapshot = new ReplaceSnapshot(context.backend(), SnapshotRef.MAIN_BRANCH, edit);
        IcebergCommits.run(() -> snapshot.draftThenCommit(
                () -> {
                    for (List<ManifestSummary> group : groups) {
                        Stream<String> locations = group.stream().map(ManifestSummary::location);
                        joined.addAll(join(
                                snapshot, table, locations.map(byLocation::get).toList()));
                    }
                    journal.committing(commit, joined.size());
                },
                context.backend()::inNextTurn));
        return joined.size();
    }

    /** Entries are ordered by partition in runs that fit an eighth of the heap, which for most tables is one run. */
    private List<ManifestFile> join(ReplaceSnapshot snapshot, TableMetadata table, List<ManifestFile> manifests) {
        ManifestFile first = manifests.get(0);
        long entryBytes = BYTES_FOR_AN_ENTRY
                + (long) BYTES_FOR_A_COLUMN
                        * TypeUtil.getProjectedIds(table.schema()).size();
        long mostEntries = Runtime.getRuntime().maxMemory() / 8 / entryBytes;
        return snapshot.write(first.content(), first.partitionSpecId(), output -> {
            List<ManifestFile> run = new ArrayList<>();
            long count = 0;
            for (ManifestFile manifest : manifests) {
                if (count + ListedManifest.liveFiles(manifest) > mostEntries && !run.isEmpty()) {
                    sorted(table, run).forEach(output::keep);
                    run.clear();
                    count = 0;
                }
                run.add(manifest);
                count += ListedManifest.liveFiles(manifest);
            }
            sorted(table, run).forEach(output::keep);
        });
    }

    private List<ManifestEntry> sorted(TableMetadata table, List<ManifestFile> manifests) {
        List<ManifestEntry> entries = Collections.synchronizedList(new ArrayList<>());
        ParallelCalls.forEach(
                manifests,
                manifest -> ManifestReader.open(context.backend().io(), manifest, table.specsById(), Fields.ALL)
                        .forEachLive(entries::add));
        Comparator<StructLike> partitions = Comparators.forType(
                table.spec(manifests.get(0).partitionSpecId()).partitionType());
        entries.sort(Comparator.comparing((ManifestEntry entry) -> entry.file().partition(), partitions)
                .thenComparing(entry -> entry.file().dataSequenceNumber())
                .thenComparing(entry -> entry.file().location()));
        return entries;
    }

    private List<ManifestFile> manifests(TableMetadata table) {
        Snapshot head = table.currentSnapshot();
        return head == null ? List.of() : head.allManifests(context.backend().io());
    }
}
