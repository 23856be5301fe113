package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** Streams what is new in one catalog table to another, resuming from a checkpoint. */
final class StreamTable implements Command {
    @Override
    public Object run(SparkSession spark, JsonNode arguments) throws Exception {
        spark.readStream()
                .table(arguments.get("from").asText())
                .writeStream()
                .option("checkpointLocation", arguments.get("checkpoint").asText())
                .trigger(Trigger.AvailableNow())
                .toTable(arguments.get("to").asText())
                .awaitTermination();
        return true;
    }
}
