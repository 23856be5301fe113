package io.dredge.core.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's schema, partitioning and sort order, spelled as the routes that change them take them. */
public record Shape(List<Column> columns, List<String> partitioning, List<String> sortOrder) {
    public record Column(
            String name,
            String type,
            boolean required,
            @Nullable String comment) {}
}
