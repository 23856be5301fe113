package io.dredge.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Registers {@code gate(folder)}, which holds a statement open: it makes the file {@code reached}, and awaits {@code open}. */
final class DeltaGate implements Command {
    @Override
    public Object run(SparkSession spark, JsonNode arguments) {
        spark.udf()
                .register(
                        "gate",
                        (UDF1<String, Long>) folder -> {
                            Files.writeString(Path.of(folder, "reached"), "");
                            while (!Files.exists(Path.of(folder, "open"))) {
                                Thread.sleep(20);
                            }
                            return -1L;
                        },
                        DataTypes.LongType);
        return true;
    }
}
