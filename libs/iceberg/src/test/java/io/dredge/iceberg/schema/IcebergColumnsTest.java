package io.dredge.iceberg.schema;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class IcebergColumnsTest {
    private final TableSchema schema = IcebergColumns.of(new Schema(
            required(1, "id", Types.DecimalType.of(9, 2)),
            optional(2, "seen", Types.TimestampNanoType.withZone()),
            optional(3, "SEEN", Types.DateType.get()),
            optional(
                    4,
                    "stays",
                    Types.ListType.ofOptional(5, Types.StructType.of(optional(6, "city", Types.StringType.get())))),
            optional(7, "marks", Types.MapType.ofOptional(8, 9, Types.StringType.get(), Types.IntegerType.get()))));

    @Test
    void typesAreSpelledAsRequestsTakeThem() {
        assertThat(schema.columns())
                .extracting(TableColumn::fullTypeName)
                .containsExactly(
                        "decimal(9,2)", "timestamptz_ns", "date", "list<struct<city:string>>", "map<string,int>");
    }

    @Test
    void aNameInAnotherCaseFindsAColumnOnlyIfItFitsNoOther() {
        assertThat(schema.require("column", "ID").key()).isEqualTo("1");
        assertThat(schema.require("column", "seen").type()).isEqualTo(SqlType.TIMESTAMPTZ);
        assertThat(schema.require("column", "SEEN").type()).isEqualTo(SqlType.DATE);
        assertThatThrownBy(() -> schema.require("column", "Seen"))
                .hasMessageContaining("[id, seen, SEEN, stays, marks]");
    }

    @Test
    void anOptionCannotNameAPartOfAListOrMap() {
        assertThat(schema.require("column", "stays").type()).isEqualTo(SqlType.LIST);
        assertThatThrownBy(() -> schema.require("where", "stays.city")).hasMessageContaining("outside lists and maps");
        assertThatThrownBy(() -> schema.require("where", "marks.key")).hasMessageContaining("outside lists and maps");
    }
}
