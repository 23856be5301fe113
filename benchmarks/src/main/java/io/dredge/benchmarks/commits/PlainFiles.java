package io.dredge.benchmarks.commits;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Local files without Hadoop, which starts a process for each file that it creates and would dominate the times. */
public final class PlainFiles implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
        return Files.localInput(fileOf(location));
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return Files.localOutput(fileOf(location));
    }

    @Override
    public void deleteFile(String location) {
        try {
            java.nio.file.Files.deleteIfExists(fileOf(location).toPath());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private static File fileOf(String location) {
        return new File(location.startsWith("file://") ? location.substring("file://".length()) : location);
    }
}
