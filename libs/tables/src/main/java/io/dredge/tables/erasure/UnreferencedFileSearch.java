package io.dredge.tables.erasure;

import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.LeafColumn;
import io.dredge.rewrite.erasure.ColumnSearch;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.rewrite.scan.ParquetFile;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Searches a file that no table describes, and that any tool may have written. A column counts if it has the id or one
 * of the names of an identity column, and e-mail addresses are looked for in all text.
 */
public final class UnreferencedFileSearch {
    private static final Set<String> WRAPPERS = Set.of("list", "element", "array", "bag", "item", "key_value");

    private final Map<String, IdentityMatcher> byId;
    private final Map<String, IdentityMatcher> byName = new HashMap<>();
    private final List<IdentityMatcher> addresses;

    public UnreferencedFileSearch(IdentitySearch search, List<LeafColumn> columns) {
        byId = search.matchers();
        addresses = byId.values().stream()
                .filter(IdentityMatcher::isEmail)
                .distinct()
                .toList();
        for (LeafColumn column : columns) {
            IdentityMatcher matcher = byId.get(column.id());
            if (matcher != null) {
                column.names().forEach(name -> byName.put(plain(name), matcher));
            }
        }
    }

    /** What to look for in a column, given its field id (or a blank) and its dotted name. */
    public Set<IdentityMatcher> matchersOf(String id, String name, boolean text) {
        Set<IdentityMatcher> matchers = new HashSet<>(text ? addresses : List.of());
        for (IdentityMatcher matcher : Arrays.asList(byId.get(id), byName.get(plain(name)))) {
            if (matcher != null) {
                matchers.add(matcher);
            }
        }
        return matchers;
    }

    public boolean findsSomeone(ParquetFile file) {
        return findsSomeone(new ParquetColumns(file, Map.of()));
    }

    /** A leaf also counts if the format's readers would take it for an identity column. */
    boolean findsSomeone(ParquetColumns columns) {
        ParquetFile file = columns.file();
        FileMatches matches = new FileMatches();
        for (ColumnDescriptor leaf : file.schema().getColumns()) {
            PrimitiveType type = leaf.getPrimitiveType();
            String id = type.getId() == null ? "" : type.getId().toString();
            boolean text = type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY;
            ColumnPath path = ColumnPath.get(leaf.getPath());
            Set<IdentityMatcher> matchers = matchersOf(id, path.toDotString(), text);
            byId.forEach((column, matcher) -> {
                if (columns.pathsOf(column).contains(path)) {
                    matchers.add(matcher);
                }
            });
            for (IdentityMatcher matcher : matchers) {
                new ColumnSearch(file, path).find(matcher, true, matches);
                if (!matches.isEmpty()) {
                    return true;
                }
            }
        }
        return false;
    }

    private static String plain(String name) {
        return Arrays.stream(name.toLowerCase(Locale.ROOT).split("\\.", -1))
                .filter(part -> !WRAPPERS.contains(part))
                .collect(Collectors.joining("."));
    }
}
