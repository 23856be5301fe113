package io.dredge.iceberg;

import io.dredge.core.cleanup.Cleanable;
import io.dredge.core.compaction.Compactable;
import io.dredge.core.erasure.Erasable;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.health.Inspectable;
import io.dredge.core.manifests.Reindexable;
import io.dredge.core.table.Table;
import io.dredge.core.table.TableRef;
import io.dredge.core.table.Writers;
import io.dredge.iceberg.cleanup.IcebergCleanup;
import io.dredge.iceberg.compaction.IcebergCompaction;
import io.dredge.iceberg.erasure.IcebergErasure;
import io.dredge.iceberg.health.IcebergHealth;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.util.SnapshotUtil;

public record IcebergTable(IcebergContext context) implements Table {
    private static final int NEWEST_FORMAT_VERSION = 3;

    @Override
    public TableRef ref() {
        return context.ref();
    }

    @Override
    public Optional<String> version() {
        return Optional.ofNullable(context.metadata().currentSnapshot()).map(IcebergTable::versionOf);
    }

    @Override
    public Optional<String> readOnlyReason() {
        TableMetadata metadata = context.metadata();
        if (ref().writers() != Writers.COORDINATED) {
            return Optional.of("its writers are not declared coordinated");
        }
        if (metadata.formatVersion() > NEWEST_FORMAT_VERSION) {
            return Optional.of("it has format version " + metadata.formatVersion() + ", and Dredge knows 1 to "
                    + NEWEST_FORMAT_VERSION);
        }
        if (metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)
                || !metadata.encryptionKeys().isEmpty()) {
            return Optional.of("it uses Iceberg's table encryption");
        }
        return metadata.specs().stream()
                .flatMap(spec -> spec.fields().stream())
                .<Transform<?, ?>>map(field -> field.transform())
                .filter(UnknownTransform.class::isInstance)
                .findFirst()
                .map(transform -> "it is partitioned by the unknown transform " + transform)
                .or(context.home()::readOnlyReason);
    }

    @Override
    public Inspectable health() {
        return new IcebergHealth(context);
    }

    @Override
    public Compactable compaction() {
        return new IcebergCompaction(context);
    }

    @Override
    public Reindexable manifests() {
        return Reindexable.NONE;
    }

    @Override
    public Cleanable cleanup() {
        return new IcebergCleanup(context);
    }

    @Override
    public Erasable erasure() {
        return new IcebergErasure(context);
    }

    @Override
    public void rollBackTo(String version) {
        requireWritable();
        for (Snapshot ancestor : SnapshotUtil.currentAncestors(context.table())) {
            if (versionOf(ancestor).equals(version)) {
                Commits.run(() -> context.table()
                        .manageSnapshots()
                        .rollbackTo(ancestor.snapshotId())
                        .commit());
                return;
            }
        }
        throw new DredgeException(
                ErrorCode.VERSION_NOT_FOUND,
                "Version '" + version + "' is not in the retained history of the main branch of " + ref().id());
    }

    private static String versionOf(Snapshot snapshot) {
        return Long.toString(snapshot.snapshotId());
    }
}
