package io.dredge.coordinator;

import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.SchemeRoutingStorage;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** The stock client's files, on the local disk without Hadoop. */
public final class LocalFiles implements FileIO {
    private final FileIO files = new StorageFileIO(SchemeRoutingStorage.open(null));

    @Override
    public InputFile newInputFile(String location) {
        return files.newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return files.newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        files.deleteFile(location);
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }
}
