package io.dredge.hudi.files;

import io.dredge.core.compaction.Workspace;
import io.dredge.hudi.client.HudiFiles;
import io.dredge.hudi.state.TableState;
import io.dredge.storage.LocalStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A local folder that is wiped when it is closed. */
public record Scratch(Path path) implements AutoCloseable {
    public static Scratch open(TableState table) {
        try {
            return new Scratch(Files.createTempDirectory(table.host().scratch(), "hudi-"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For a rewrite whose staged files go with their instant. */
    public Workspace workspace() {
        return new Workspace(path, staged -> {});
    }

    @Override
    public void close() {
        HudiFiles.deleteFolder(new LocalStorage(), path.toString());
    }
}
