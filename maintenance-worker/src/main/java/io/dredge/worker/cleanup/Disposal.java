package io.dredge.worker.cleanup;

import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.Parallel;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.storage.Storage;
import io.dredge.storage.StoredVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The storage calls that remove checked files. Each returns the files that remain, with the cause. */
record Disposal(Storage storage) {
    private static final int KEYS_IN_A_REQUEST = 1_000;

    Map<Doomed, String> delete(List<Doomed> files) {
        return inRequests(files, some -> byLocation(some, storage::delete));
    }

    Map<Doomed, String> destroy(List<Doomed> files) {
        Map<Doomed, String> remaining = inRequests(
                files.stream().filter(file -> !file.isOldVersion()).toList(),
                some -> byLocation(some, storage::destroy));
        remaining.putAll(inRequests(
                files.stream().filter(Doomed::isOldVersion).toList(),
                some -> remaining(some, Disposal::version, storage::deleteVersions)));
        return remaining;
    }

    Map<Doomed, String> move(List<Doomed> files, UnaryOperator<String> target) {
        Map<Doomed, String> remaining = new ConcurrentHashMap<>();
        Parallel.forEach(files, file -> {
            try {
                storage.move(file.location(), target.apply(file.location()));
                storage.delete(checksum(file.location()).toList());
            } catch (DredgeException e) {
                // An earlier attempt has moved a file that is missing.
                if (e.code() != ErrorCode.FILE_NOT_FOUND) {
                    remaining.put(file, e.getMessage());
                }
            }
        });
        return remaining;
    }

    private Map<Doomed, String> byLocation(List<Doomed> files, Function<List<String>, Map<String, String>> call) {
        storage.delete(
                files.stream().map(Doomed::location).flatMap(Disposal::checksum).toList());
        return remaining(files, Doomed::location, call);
    }

    /** Hadoop keeps a hidden checksum beside each local file, which nothing else would ever remove. */
    private static Stream<String> checksum(String location) {
        return Locations.checksum(location).stream();
    }

    private static StoredVersion version(Doomed file) {
        return new StoredVersion(file.location(), file.version(), file.bytes(), Instant.EPOCH, false);
    }

    private static <T> Map<Doomed, String> remaining(
            List<Doomed> files, Function<Doomed, T> name, Function<List<T>, Map<T, String>> call) {
        Map<T, String> causes = call.apply(files.stream().map(name).toList());
        Map<Doomed, String> remaining = new ConcurrentHashMap<>();
        for (Doomed file : files) {
            String cause = causes.get(name.apply(file));
            if (cause != null) {
                remaining.put(file, cause);
            }
        }
        return remaining;
    }

    private static Map<Doomed, String> inRequests(
            List<Doomed> files, Function<List<Doomed>, Map<Doomed, String>> request) {
        List<List<Doomed>> requests = new ArrayList<>();
        for (int from = 0; from < files.size(); from += KEYS_IN_A_REQUEST) {
            requests.add(files.subList(from, Math.min(files.size(), from + KEYS_IN_A_REQUEST)));
        }
        Map<Doomed, String> remaining = new ConcurrentHashMap<>();
        Parallel.forEach(requests, some -> remaining.putAll(request.apply(some)));
        return remaining;
    }
}
