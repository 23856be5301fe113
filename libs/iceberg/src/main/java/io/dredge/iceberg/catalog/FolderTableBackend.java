package io.dredge.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.storage.StorageFileIO;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredFile;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;

/** A table whose state is the newest metadata file in its folder. A commit creates the next file, if it is absent. */
public final class FolderTableBackend implements TableBackend {
    private static final Pattern METADATA =
            Pattern.compile(".*/metadata/(?:v(\\d{1,18})|(\\d{1,18})-[^/]*?)(?:\\.gz)?\\.metadata\\.json(?:\\.gz)?");

    private final Storage storage;
    private final String location;
    private final FileIO io;
    private State state;

    private record Version(String file, long number, boolean catalogNamed) {}

    private record State(Version version, TableMetadata metadata) {}

    public FolderTableBackend(Storage storage, String location) {
        this.storage = storage;
        this.location = LocationUtil.stripTrailingSlash(location);
        io = new StorageFileIO(MetadataEncryption.following(storage, this::current));
        state = read(newest());
    }

    /** Starts a table at the location that {@code metadata} names. */
    public static FolderTableBackend create(Storage storage, TableMetadata metadata) {
        write(storage, metadata.location(), 1, metadata);
        return new FolderTableBackend(storage, metadata.location());
    }

    @Override
    public TableMetadata current() {
        return state.metadata();
    }

    @Override
    public TableMetadata refresh() {
        Version newest = newest();
        if (!newest.equals(state.version())) {
            state = read(newest);
        }
        return current();
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        Version version = state.version();
        if (base != current() || !version.equals(newest())) {
            throw new CommitFailedException("Another writer committed first");
        }
        state = read(write(MetadataEncryption.following(storage, () -> base), location, version.number() + 1, next));
    }

    @Override
    public Optional<String> readOnlyReason() {
        return state.version().catalogNamed()
                ? Optional.of("another catalog names its current metadata; register it in Dredge's catalog instead")
                : Optional.empty();
    }

    @Override
    public void replace(TableMetadata base, TableMetadata next, Collection<String> retired) {
        commit(base, TableMetadataParser.fromJson(TableBackend.withoutLog(next)));
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    public String metadataFileLocation(String name) {
        return location + "/metadata/" + name;
    }

    private State read(Version version) {
        return new State(version, TableMetadataParser.read(io, version.file()));
    }

    private Version newest() {
        try (Stream<StoredFile> files = storage.list(location + "/metadata")) {
            return files.map(file -> METADATA.matcher(file.location()))
                    .filter(Matcher::matches)
                    .map(name -> new Version(
                            metadataFileLocation(Locations.name(name.group())),
                            Long.parseLong(name.group(name.group(1) == null ? 2 : 1)),
                            name.group(1) == null))
                    .max(Comparator.comparing(Version::catalogNamed).thenComparingLong(Version::number))
                    .orElseThrow(() -> new DredgeException(
                            ErrorCode.INVALID_LOCATION, "There is no Iceberg metadata under " + location));
        }
    }

    private static Version write(Storage storage, String location, long number, TableMetadata metadata) {
        String file = location + "/metadata/v" + number + ".metadata.json";
        try {
            if (!storage.writeIfAbsent(
                    file, TableMetadataParser.toJson(metadata).getBytes(UTF_8))) {
                throw new CommitFailedException("Another writer committed version %d first", number);
            }
            storage.write(
                    location + "/metadata/version-hint.text",
                    Long.toString(number).getBytes(UTF_8));
        } catch (DredgeException e) {
            throw new CommitStateUnknownException(e);
        }
        return new Version(file, number, false);
    }
}
