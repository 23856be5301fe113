package io.dredge.coordinator.commit;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Keeps what a step writes in memory, where the step's next commit reads it, until all of it is stored at once. */
final class BufferedMetadataFiles implements FileIO {
    private final transient Storage storage;
    private final FileIO stored;
    private final transient Map<String, InMemoryOutputFile> pending = new ConcurrentHashMap<>();

    BufferedMetadataFiles(Storage storage) {
        this.storage = storage;
        stored = new StorageFileIO(storage);
    }

    @Override
    public InputFile newInputFile(String location) {
        return newInputFile(location, 0);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        OutputFile file = pending.get(location);
        return file == null ? stored.newInputFile(location, length) : file.toInputFile();
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return pending.computeIfAbsent(location, InMemoryOutputFile::new);
    }

    @Override
    public void deleteFile(String location) {
        pending.remove(location);
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    /** Stores those of the pending files that are in use. The rest were merged away within the step. */
    void store(Set<String> inUse) {
        pending.keySet().retainAll(inUse);
        ParallelCalls.forEach(
                List.copyOf(pending.values()), file -> storage.write(file.location(), file.toByteArray()));
    }
}
