package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Runs one statement and gives its rows, each value as text. */
final class Sql implements Command {
    @Override
    public Object run(SparkSession spark, JsonNode arguments) {
        return spark.sql(arguments.get("sql").asText()).collectAsList().stream()
                .map(row -> IntStream.range(0, row.length())
                        .mapToObj(row::get)
                        .map(value ->
                                value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value))
                        .toList())
                .toList();
    }
}
