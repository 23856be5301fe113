package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** Streams a Delta table from a checkpoint to its end, and counts the rows. */
final class DeltaStream implements Command {
    @Override
    public Object run(SparkSession spark, JsonNode arguments) throws Exception {
        AtomicLong rows = new AtomicLong();
        spark.readStream()
                .format("delta")
                .option("skipChangeCommits", arguments.path("skipChangeCommits").asBoolean())
                .load(arguments.get("location").asText())
                .writeStream()
                .option("checkpointLocation", arguments.get("checkpoint").asText())
                .trigger(Trigger.AvailableNow())
                .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (batch, number) -> rows.addAndGet(batch.count()))
                .start()
                .awaitTermination();
        return rows.get();
    }
}
