package io.dredge.iceberg.history;

import static java.util.Objects.requireNonNull;

import io.dredge.iceberg.schema.IcebergColumns;
import io.dredge.tables.schema.SchemaComparison;
import io.dredge.tables.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** Whether an Iceberg table's files of an earlier schema read as they did then, under the present one. */
final class SchemaCompatibility extends SchemaComparison {
    private final Schema earlier;
    private final Schema present;

    SchemaCompatibility(Schema earlier, Schema present) {
        this.earlier = earlier;
        this.present = present;
    }

    /** Why they do not, if there is a reason. */
    Optional<String> obstacle() {
        return compare(
                IcebergColumns.of(earlier).columns(), IcebergColumns.of(present).columns());
    }

    @Override
    protected boolean skipsDroppedColumns() {
        return true;
    }

    @Override
    protected boolean mayLack(TableColumn added) {
        return added.nullable() || present.findField(requireNonNull(added.id())).initialDefaultLiteral() != null;
    }

    @Override
    protected boolean isWidened(TableColumn old, TableColumn column, TableColumn owner, List<String> place) {
        Type from = earlier.findType(requireNonNull(old.id()));
        Type to = present.findType(requireNonNull(column.id()));
        return from.isPrimitiveType()
                && to.isPrimitiveType()
                && TypeUtil.isPromotionAllowed(from, to.asPrimitiveType());
    }
}
