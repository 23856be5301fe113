package io.dredge.harness;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** TPC-H's {@code lineitem}: about 6 million rows for each unit of scale. */
public final class Lineitem {
    private static final Type MONEY = Types.DecimalType.of(12, 2);
    public static final Schema SCHEMA = new Schema(
            optional(1, "l_orderkey", Types.LongType.get()),
            optional(2, "l_partkey", Types.LongType.get()),
            optional(3, "l_suppkey", Types.LongType.get()),
            optional(4, "l_linenumber", Types.IntegerType.get()),
            optional(5, "l_quantity", MONEY),
            optional(6, "l_extendedprice", MONEY),
            optional(7, "l_discount", MONEY),
            optional(8, "l_tax", MONEY),
            optional(9, "l_returnflag", Types.StringType.get()),
            optional(10, "l_linestatus", Types.StringType.get()),
            optional(11, "l_shipdate", Types.DateType.get()),
            optional(12, "l_commitdate", Types.DateType.get()),
            optional(13, "l_receiptdate", Types.DateType.get()),
            optional(14, "l_shipinstruct", Types.StringType.get()),
            optional(15, "l_shipmode", Types.StringType.get()),
            optional(16, "l_comment", Types.StringType.get()));
    /** The columns as Spark's DDL, which spells these types as Iceberg does. */
    public static final String COLUMNS = SCHEMA.columns().stream()
            .map(column -> column.name() + " " + column.type())
            .collect(Collectors.joining(", "));

    private Lineitem() {}

    /** One of {@code parts} equal parts of the table, counted from 0. */
    public static Stream<Record> rows(double scale, int part, int parts) {
        GenericRecord template = GenericRecord.create(SCHEMA);
        return StreamSupport.stream(new LineItemGenerator(scale, part + 1, parts).spliterator(), false)
                .map(item -> record(template.copy(), item));
    }

    /** Makes the table a temporary view of Spark's, over text files in a folder. */
    public static void view(Spark spark, String name, double scale, Path folder) {
        int parts = 2;
        IntStream.range(0, parts).parallel().forEach(part -> {
            try (Writer out = Files.newBufferedWriter(folder.resolve(part + ".csv"))) {
                for (Record row : (Iterable<Record>) rows(scale, part, parts)::iterator) {
                    for (int i = 0; i < row.size(); i++) {
                        out.append(row.get(i).toString()).append(i == row.size() - 1 ? '\n' : '|');
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        spark.sql(
                "create or replace temporary view %s (%s) using csv options (path '%s', sep '|')",
                name, COLUMNS, folder);
    }

    private static Record record(Record row, LineItem item) {
        Object[] values = {
            item.getOrderKey(),
            item.getPartKey(),
            item.getSupplierKey(),
            item.getLineNumber(),
            BigDecimal.valueOf(item.getQuantity() * 100, 2),
            BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
            BigDecimal.valueOf(item.getDiscountPercent(), 2),
            BigDecimal.valueOf(item.getTaxPercent(), 2),
            item.getReturnFlag(),
            item.getStatus(),
            LocalDate.ofEpochDay(item.getShipDate()),
            LocalDate.ofEpochDay(item.getCommitDate()),
            LocalDate.ofEpochDay(item.getReceiptDate()),
            item.getShipInstructions(),
            item.getShipMode(),
            item.getComment()
        };
        for (int i = 0; i < values.length; i++) {
            row.set(i, values[i]);
        }
        return row;
    }
}
