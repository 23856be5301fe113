package io.dredge.harness;

import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.LocalStorage;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Local files as a catalog's {@code io-impl}. Hadoop's would start a process to set each file's mode. */
public final class LocalIO implements FileIO {
    private static final FileIO FILES = new StorageFileIO(new LocalStorage());

    @Override
    public InputFile newInputFile(String location) {
        return FILES.newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return FILES.newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        FILES.deleteFile(location);
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }
}
