package io.dredge.standalone.demo;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

/**
 * A table of a small shop, as a stream of small commits would fill it.
 *
 * @param row the values of the row with a number
 */
record SampleTable(String name, PartitionSpec spec, int commits, int rowsInACommit, IntFunction<List<Object>> row) {
    static final Namespace NAMESPACE = Namespace.of("demo");
    static final String IDENTITY = "email";
    static final String PERSON = email(42);

    private static final int CUSTOMERS = 1_200;
    private static final List<String> COUNTRIES = List.of("BR", "DE", "IN", "JP", "US");
    private static final LocalDate FIRST_DAY = LocalDate.of(2026, 1, 1);
    private static final Schema CUSTOMER = new Schema(
            optional(1, "id", Types.IntegerType.get()),
            optional(2, IDENTITY, Types.StringType.get()),
            optional(3, "country", Types.StringType.get()));
    private static final Schema ORDER = new Schema(
            optional(1, "id", Types.IntegerType.get()),
            optional(2, IDENTITY, Types.StringType.get()),
            optional(3, "amount", Types.DecimalType.of(9, 2)),
            optional(4, "ordered_on", Types.DateType.get()));

    static final List<SampleTable> ALL = List.of(
            new SampleTable(
                    "customers",
                    PartitionSpec.builderFor(CUSTOMER).build(),
                    12,
                    CUSTOMERS / 12,
                    id -> List.of(id, email(id), COUNTRIES.get(id % COUNTRIES.size()))),
            new SampleTable(
                    "orders",
                    PartitionSpec.builderFor(ORDER).month("ordered_on").build(),
                    20,
                    300,
                    id -> List.of(
                            id,
                            email(id * 7 % CUSTOMERS),
                            BigDecimal.valueOf(499 + id * 7_919L % 20_000, 2),
                            FIRST_DAY.plusDays(id % 90))));

    TableIdentifier identifier() {
        return TableIdentifier.of(NAMESPACE, name);
    }

    String id() {
        return "lake." + identifier();
    }

    private static String email(int customer) {
        return "customer" + customer + "@example.com";
    }
}
