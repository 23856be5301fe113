package io.dredge.core.job;

import io.dredge.core.evolution.Evolvable;
import io.dredge.core.evolution.SchemaChange;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.TransformTerm;
import io.dredge.core.history.Shape;
import io.dredge.core.refs.Ref;
import io.dredge.core.table.Table;
import java.util.List;
import java.util.stream.Stream;

/**
 * A change to a table's metadata that takes one short commit. The API hands it to a worker as an {@code alter-table} job.
 *
 * @param <R> what the change returns
 */
public sealed interface TableAlteration<R> {
    R applyTo(Table table);

    /** A change of schema or layout, which returns the shape that results. */
    sealed interface Evolution extends TableAlteration<Shape> {
        Shape evolve(Evolvable table, boolean dryRun);

        default Shape dryRun(Table table) {
            return evolve(table.evolution(), true);
        }

        @Override
        default Shape applyTo(Table table) {
            return evolve(table.evolution(), false);
        }
    }

    record ChangeSchema(List<SchemaChange> changes) implements Evolution {
        @Override
        public Shape evolve(Evolvable table, boolean dryRun) {
            return table.changeSchema(changes, dryRun);
        }
    }

    record PartitionBy(List<TransformTerm> fields) implements Evolution {
        @Override
        public Shape evolve(Evolvable table, boolean dryRun) {
            return table.partitionBy(fields, dryRun);
        }
    }

    record SortBy(List<SortField> fields) implements Evolution {
        @Override
        public Shape evolve(Evolvable table, boolean dryRun) {
            return table.sortBy(fields, dryRun);
        }
    }

    record PutRef(Ref ref) implements TableAlteration<Ref> {
        @Override
        public Ref applyTo(Table table) {
            table.refs().put(ref);
            return ref;
        }
    }

    record RemoveRef(String name) implements TableAlteration<RemoveRef> {
        @Override
        public RemoveRef applyTo(Table table) {
            table.refs().remove(name);
            return this;
        }
    }

    record FastForward(String branch, String version) implements TableAlteration<Ref> {
        @Override
        public Ref applyTo(Table table) {
            table.refs().fastForward(branch, version);
            return table.refs().named(branch).orElseThrow();
        }
    }

    /** The alteration whose record has this simple name, which is what a job's options call it. */
    static Class<?> named(String name) {
        return Stream.of(TableAlteration.class, Evolution.class)
                .flatMap(type -> Stream.of(type.getPermittedSubclasses()))
                .filter(type -> type.getSimpleName().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
