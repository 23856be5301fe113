package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.spark.sql.SparkSession;

/** Something that a test asks of Spark, found by its class's simple name. The result is sent back as JSON. */
interface Command {
    Object run(SparkSession spark, JsonNode arguments) throws Exception;
}
