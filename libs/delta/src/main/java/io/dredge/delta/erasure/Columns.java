package io.dredge.delta.erasure;

import static java.util.Objects.requireNonNull;

import io.dredge.core.erasure.Column;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.Metadata;
import io.dredge.delta.log.Summary;
import io.dredge.delta.schema.Field;
import io.dredge.delta.schema.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The leaf columns of every schema that a table's log still holds. */
final class Columns {
    private Columns() {}

    static List<Column> of(DeltaLog log) {
        Schema current = log.head().schema();
        Set<String> present = current.fields().map(Field::key).collect(Collectors.toSet());
        Map<String, Field> newest = new LinkedHashMap<>();
        Map<String, Set<String>> names = new HashMap<>();
        for (Schema schema : newestFirst(log)) {
            schema.fields().filter(Field::isLeaf).forEach(field -> {
                newest.putIfAbsent(field.key(), field);
                names.computeIfAbsent(field.key(), key -> new LinkedHashSet<>()).add(field.dottedName());
            });
        }
        return newest.values().stream()
                .map(field -> new Column(
                        field.key(),
                        List.copyOf(requireNonNull(names.get(field.key()))),
                        field.is("string")
                                || field.isWholeNumber()
                                || field.decimal()
                                        .filter(decimal -> decimal.scale() == 0)
                                        .isPresent(),
                        field.nullable() && !current.isPartition(field) && !current.isConstrained(field),
                        !present.contains(field.key())))
                .toList();
    }

    private static List<Schema> newestFirst(DeltaLog log) {
        List<Metadata> all =
                new ArrayList<>(List.of(log.at(log.firstRebuildable()).metadata()));
        log.reader().summaries(log.commits(log.firstCommit(), log.head().version())).stream()
                .map(Summary::metadata)
                .filter(Objects::nonNull)
                .forEach(all::add);
        all.add(log.head().metadata());
        Collections.reverse(all);
        Set<String> seen = new HashSet<>();
        return all.stream()
                .filter(metadata -> metadata.schemaString() != null && seen.add(metadata.schemaString()))
                .map(Schema::new)
                .toList();
    }
}
