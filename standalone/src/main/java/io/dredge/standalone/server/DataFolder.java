package io.dredge.standalone.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.embedded.PrivateFiles;
import io.dredge.standalone.client.ConnectionInfo;
import io.dredge.store.Json;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Sole use of a data folder. The system drops the lock when its process dies, however that happens. */
final class DataFolder implements AutoCloseable {
    // Closing any channel on a file drops this process's lock on it, so its own folders are never probed.
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lock;

    private DataFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    static synchronized DataFolder lock(Path folder) {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new DredgeException(ErrorCode.INVALID_OPTION, "The data folder " + folder + " is a file");
        }
        try {
            Path path = PrivateFiles.createFolder(folder).toRealPath();
            if (!HELD.contains(path)) {
                FileChannel lock = FileChannel.open(path.resolve("dredge.lock"), CREATE, WRITE);
                if (lock.tryLock() != null) {
                    HELD.add(path);
                    Files.deleteIfExists(path.resolve(ConnectionInfo.FILE));
                    return new DataFolder(path, lock);
                }
                lock.close();
            }
        } catch (IOException e) {
            throw unusable(folder, e);
        }
        throw new DredgeException(
                ErrorCode.RESOURCE_IN_USE,
                "The data folder " + folder + " is in use: another Dredge is already running on it. "
                        + "Stop that one, or choose another folder with --data.");
    }

    void announce(ConnectionInfo connection) {
        try {
            String json = Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(connection);
            PrivateFiles.write(path.resolve(ConnectionInfo.FILE), json + "\n");
        } catch (IOException e) {
            throw unusable(path, e);
        }
    }

    @Override
    public void close() {
        try (lock) {
            Files.deleteIfExists(path.resolve(ConnectionInfo.FILE));
        } catch (IOException e) {
            throw unusable(path, e);
        } finally {
            HELD.remove(path);
        }
    }

    private static DredgeException unusable(Path folder, IOException cause) {
        return new DredgeException(
                ErrorCode.INVALID_OPTION, "Cannot write to the data folder " + folder + ": " + cause, cause);
    }
}
