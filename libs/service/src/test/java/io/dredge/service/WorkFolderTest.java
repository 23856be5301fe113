package io.dredge.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkFolderTest {
    @Test
    void wipesWhatADeadProcessLeftAndNothingElse(@TempDir Path root) throws IOException {
        Path dead = Files.writeString(
                Files.createDirectory(root.resolve("process-1")).resolve("spill"), "rows");
        Path foreign = Files.writeString(root.resolve("notes"), "not Dredge's");

        try (WorkFolder first = new WorkFolder(root.toString())) {
            Path live = Files.writeString(first.path().resolve("spill"), "rows");
            new WorkFolder(root.toString()).close();

            assertThat(dead).doesNotExist();
            assertThat(live).exists();
            assertThat(foreign).exists();
        }
    }
}
