package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.spark.sql.SparkSession;

/** Sets session properties, such as a catalog's. */
final class Configure implements Command {
    @Override
    public Object run(SparkSession spark, JsonNode arguments) {
        arguments
                .properties()
                .forEach(entry ->
                        spark.conf().set(entry.getKey(), entry.getValue().asText()));
        return arguments.size();
    }
}
