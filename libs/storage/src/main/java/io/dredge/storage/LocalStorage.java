package io.dredge.storage;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Files on a local or mounted disk. */
public final class LocalStorage implements Storage {
    @Override
    public Optional<StoredFile> stat(String location) {
        return io(location, () -> {
            try {
                BasicFileAttributes file = Files.readAttributes(path(location), BasicFileAttributes.class);
                return Optional.of(new StoredFile(location, file.size(), file.lastModifiedTime().toInstant()));
            } catch (NoSuchFileException e) {
                return Optional.empty();
            }
        });
    }

    @Override
    public void read(String location, long offset, byte[] into, int at, int length) {
        io(location, () -> {
            try (FileChannel channel = FileChannel.open(path(location))) {
                ByteBuffer buffer = ByteBuffer.wrap(into, at, length);
                while (buffer.hasRemaining()) {
                    if (channel.read(buffer, offset + buffer.position() - at) < 0) {
                        throw new EOFException();
                    }
                }
                return length;
            }
        });
    }

    @Override
    public byte[] readAll(String location) {
        return io(location, () -> Files.readAllBytes(path(location)));
    }

    @Override
    public InputStream open(String location, long offset) {
        return io(location, () -> Channels.newInputStream(FileChannel.open(path(location)).position(offset)));
    }

    @Override
    public Upload create(String location) {
        return io(location, () -> new LocalUpload(location));
    }

    @Override
    public boolean writeIfAbsent(String location, byte[] content) {
        return io(location, () -> {
            try (LocalUpload upload = new LocalUpload(location)) {
                upload.write(content, 0, content.length);
                upload.channel.force(false);
                Files.createLink(upload.target, upload.partial);
                return true;
            } catch (FileAlreadyExistsException e) {
                return false;
            }
        });
    }

    @Override
    @SuppressWarnings("StreamResourceLeak") // The caller closes it.
    public Stream<StoredFile> list(String folder) {
        if (Files.notExists(path(folder))) {
            return Stream.empty();
        }
        return io(folder, () -> Files.find(path(folder), Integer.MAX_VALUE, (file, kind) -> kind.isRegularFile()))
                .flatMap(file -> stat("file://" + file).stream());
    }

    @Override
    public void move(String from, String to) {
        io(from, () -> {
            Files.createDirectories(path(to).getParent());
            return Files.move(path(from), path(to));
        });
    }

    @Override
    public Map<String, String> delete(Collection<String> locations) {
        Map<String, String> remaining = new LinkedHashMap<>();
        for (String location : locations) {
            try {
                Files.deleteIfExists(path(location));
            } catch (IOException e) {
                remaining.put(location, e.toString());
            }
        }
        return remaining;
    }

    /** Table formats write local paths unescaped, so a location is not parsed as a URI. */
    private static Path path(String location) {
        return Path.of(location.startsWith("file:") ? location.substring("file:".length()) : location);
    }

    private interface Operation<T> {
        T run() throws IOException;
    }

    private static <T> T io(String location, Operation<T> operation) {
        try {
            return operation.run();
        } catch (NoSuchFileException e) {
            throw new DredgeException(ErrorCode.FILE_NOT_FOUND, location + " does not exist", e);
        } catch (EOFException e) {
            throw new DredgeException(ErrorCode.CORRUPT_FILE, location + " is truncated", e);
        } catch (IOException e) {
            throw new DredgeException(ErrorCode.STORAGE_FAILED, "Cannot access " + location + ": " + e, e);
        }
    }

    private static final class LocalUpload extends Upload {
        private final String location;
        private final Path target;
        private final Path partial;
        private final FileChannel channel;

        LocalUpload(String location) throws IOException {
            this.location = location;
            target = path(location);
            Files.createDirectories(target.getParent());
            partial = target.resolveSibling(UUID.randomUUID() + ".partial");
            channel = FileChannel.open(partial, CREATE_NEW, WRITE);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, length);
            while (buffer.hasRemaining()) {
                io(location, () -> channel.write(buffer));
            }
        }

        @Override
        public void finish() {
            io(location, () -> {
                channel.force(false);
                return Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            });
        }

        @Override
        public void close() {
            io(location, () -> {
                channel.close();
                return Files.deleteIfExists(partial);
            });
        }
    }
}
