package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.spark.sql.SparkSession;

/** Produces every row of a query, and keeps none. */
final class Scan implements Command {
    @Override
    public Object run(SparkSession spark, JsonNode arguments) {
        spark.sql(arguments.get("sql").asText())
                .write()
                .format("noop")
                .mode("overwrite")
                .save();
        return true;
    }
}
