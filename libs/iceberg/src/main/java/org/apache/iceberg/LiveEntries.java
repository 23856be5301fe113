package org.apache.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.io.FileIO;

/** Reads a manifest's entries with their snapshot ids, which Iceberg shows only within its own package. */
public final class LiveEntries {
    private LiveEntries() {}

    /** @param snapshotId the snapshot that added the file */
    public record Entry(long snapshotId, ContentFile<?> file) {
        public Entry copy() {
            return new Entry(snapshotId, (ContentFile<?>) file.copy());
        }
    }

    /** Each entry is valid only until the next is read. */
    public static void read(
            ManifestFile manifest,
            FileIO io,
            Map<Integer, PartitionSpec> specs,
            Collection<String> columns,
            Consumer<Entry> entries) {
        try (ManifestReader<?> reader = ManifestFiles.open(manifest, io, specs).select(columns)) {
            for (ManifestEntry<?> entry : reader.liveEntries()) {
                entries.accept(new Entry(entry.snapshotId(), entry.file()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
