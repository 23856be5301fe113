package io.dredge.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.hudi.client.ReadOnceStorage;
import io.dredge.storage.CountingStorage;
import io.dredge.storage.ForwardingStorage.Operation;
import io.dredge.storage.LocalStorage;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadOnceStorageTest {
    private final Storage disk = new LocalStorage();
    private final CountingStorage counted = new CountingStorage(disk);
    private final ReadOnceStorage view = new ReadOnceStorage(counted);

    @TempDir
    Path folder;

    @Test
    void repeatsCostNoRequestUntilTheViewIsClosed() {
        String file = folder + "/file";
        disk.write(file, new byte[] {1, 2, 3});

        for (int repeat = 0; repeat < 3; repeat++) {
            assertSameAsOnDisk(file);
        }
        assertThat(List.of(counted.count(Operation.STAT), counted.count(Operation.READ)))
                .containsExactly(1L, 2L);

        view.close();
        disk.write(file, new byte[] {4, 5});
        assertSameAsOnDisk(file);
    }

    @Test
    void othersNewFilesAndHeartbeatsAreSeen() {
        String instant = folder + "/instant";
        String heartbeat = folder + "/.heartbeat/instant";
        disk.write(heartbeat, new byte[1]);
        List.of(instant, heartbeat).forEach(this::assertSameAsOnDisk);

        disk.write(instant, new byte[1]);
        disk.write(heartbeat, new byte[2]);

        List.of(instant, heartbeat).forEach(this::assertSameAsOnDisk);
    }

    @Test
    void itsOwnChangesAreSeen() {
        Random random = new Random(16);
        for (int round = 0; round < 12; round++) {
            List<String> files = List.of(folder + "/a" + round, folder + "/b" + round);
            files.forEach(file -> disk.write(file, new byte[] {(byte) random.nextInt(), 0}));
            files.forEach(this::assertSameAsOnDisk);

            switch (round % 4) {
                case 0 -> view.write(files.get(0), new byte[] {1, 2, 3});
                case 1 -> view.move(files.get(0), files.get(1));
                case 2 -> view.delete(files);
                default -> view.destroy(files);
            }

            files.forEach(this::assertSameAsOnDisk);
        }
    }

    private void assertSameAsOnDisk(String file) {
        Optional<StoredFile> stored = disk.stat(file);
        assertThat(view.stat(file)).isEqualTo(stored);
        if (stored.isPresent()) {
            byte[] first = new byte[1];
            view.read(file, 0, first, 0, 1);
            assertThat(view.readAll(file)).isEqualTo(disk.readAll(file)).startsWith(first);
        }
    }
}
