package io.dredge.core.erasure;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * A file that holds someone.
 *
 * @param current it is a data file of the main branch's current version
 * @param rows how many rows each request matched: 0 where the file holds only a trace, such as a delete's key
 * @param detail what the table's format needs to rewrite it
 */
public record MatchedFile(String location, long bytes, boolean current, Map<UUID, Long> rows, String detail) {
    public static Set<String> locations(Collection<MatchedFile> files) {
        return files.stream().map(MatchedFile::location).collect(Collectors.toSet());
    }
}
