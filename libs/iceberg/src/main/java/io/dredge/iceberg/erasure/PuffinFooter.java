package io.dredge.iceberg.erasure;

import io.dredge.core.erasure.MentionFinder;
import io.dredge.iceberg.files.RowFiles;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;

/** What a file of deletion vectors or statistics says of its blobs. */
record PuffinFooter(List<BlobMetadata> blobs) {

    static PuffinFooter read(Storage storage, String location, long size) {
        return RowFiles.reading(location, () -> {
            try (PuffinReader reader = Puffin.read(new StorageFileIO(storage).newInputFile(location, size))
                    .build()) {
                return new PuffinFooter(reader.fileMetadata().blobs());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    boolean refersTo(MentionFinder mentions) {
        return blobs.stream()
                .flatMap(blob -> blob.properties().values().stream())
                .anyMatch(mentions::in);
    }

    /** A sketch keeps hashes of its column's values as they were spelled, so it cannot be searched. */
    boolean sketchesAny(Set<String> columns) {
        return blobs.stream()
                .flatMap(blob -> blob.inputFields().stream())
                .anyMatch(id -> columns.contains(id.toString()));
    }
}
