package io.dredge.core.erasure.state;

import io.dredge.core.erasure.MatchedFile;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * One request's part of some files.
 *
 * @param rows counted once for each file that stores them
 * @param currentRows those in the files of the main branch's current version
 * @param bytes the files' whole size
 */
public record Share(long rows, long currentRows, long files, long bytes) {
    static final Share NONE = new Share(0, 0, 0, 0);

    public static Map<UUID, Share> byRequest(Collection<MatchedFile> matchedFiles) {
        Map<UUID, Share> shares = new HashMap<>();
        matchedFiles.forEach(matchedFile -> matchedFile
                .rows()
                .forEach((request, rows) -> shares.merge(
                        request,
                        new Share(rows, matchedFile.current() ? rows : 0, 1, matchedFile.bytes()),
                        Share::plus)));
        return shares;
    }

    public static Share largest(Collection<TableFinding> findings) {
        return findings.stream()
                .map(TableFinding::found)
                .max(Comparator.comparingLong(Share::rows).thenComparingLong(Share::files))
                .orElse(NONE);
    }

    boolean exceeds(Share other) {
        return rows > other.rows || files > other.files;
    }

    Share plus(Share other) {
        return new Share(rows + other.rows, currentRows + other.currentRows, files + other.files, bytes + other.bytes);
    }
}
