package io.dredge.store.work;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds out with one statement which kinds of work there are. */
@Component
public record PendingWork(JdbcClient jdbc) {
    public Set<WorkKind> among(Set<WorkKind> kinds) {
        if (kinds.isEmpty()) {
            return Set.of();
        }
        String select = kinds.stream()
                .sorted()
                .map(kind -> "select '" + kind + "' where " + kind.condition)
                .collect(Collectors.joining("\nunion all "));
        List<WorkKind> found = jdbc.sql(select)
                .query((row, number) -> WorkKind.valueOf(row.getString(1)))
                .list();
        return Set.copyOf(found);
    }
}
