package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.tables.DeltaTable;
import org.apache.spark.sql.SparkSession;

/** Creates a clustered table with an identity column and a generated one, which Spark's SQL cannot declare. */
final class GeneratedDeltaTable implements Command {
    @Override
    public Object run(SparkSession spark, JsonNode arguments) {
        DeltaTable.create(spark)
                .location(arguments.get("location").asText())
                .addColumn(DeltaTable.columnBuilder(spark, "id")
                        .dataType("bigint")
                        .generatedAlwaysAsIdentity()
                        .build())
                .addColumn("n", "bigint")
                .addColumn(DeltaTable.columnBuilder(spark, "twice")
                        .dataType("bigint")
                        .generatedAlwaysAs("n * 2")
                        .build())
                .clusterBy("n")
                .execute();
        return true;
    }
}
