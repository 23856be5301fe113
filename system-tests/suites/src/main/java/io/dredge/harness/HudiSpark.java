package io.dredge.harness;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Stock Spark with Hudi, whose writers take their lock from an installation through the plug-in. */
public final class HudiSpark {
    private static @Nullable Spark shared;

    /** A connected table, and what Spark calls it. */
    public record Connected(String id, String location, String sql) {}

    private HudiSpark() {}

    /** One for all the tests in this JVM, on {@link Shared#dredge()}. */
    public static synchronized Spark shared() {
        if (shared == null) {
            shared = quick(Shared.dredge());
        }
        return shared;
    }

    /** Tuned to start and answer small queries quickly. It runs no table service of its own. */
    public static Spark quick(Installation dredge) {
        return start(
                dredge,
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-XX:ReservedCodeCacheSize=240m",
                "-XX:+UseSerialGC",
                "-Xmn500m",
                "-Dspark.sql.shuffle.partitions=1",
                "-Dspark.default.parallelism=1",
                "-Dspark.sql.adaptive.enabled=false",
                "-Dspark.sql.codegen.wholeStage=false",
                "-Dspark.hoodie.time.generator.max_expected_clock_skew_ms=1",
                "-Dspark.hoodie.metadata.index.column.stats.file.group.count=1");
    }

    public static Spark start(Installation dredge, String... jvmOptions) {
        List<String> options = new ArrayList<>(List.of(
                "-Dspark.hadoop.hoodie.write.lock.dredge.uri=" + dredge.setting("catalog"),
                "-Dspark.hadoop.hoodie.write.lock.dredge.token=" + dredge.setting("token"),
                "-Dspark.hoodie.write.concurrency.mode=optimistic_concurrency_control",
                "-Dspark.hoodie.write.lock.provider=io.dredge.writer.hudi.DredgeLockProvider",
                "-Dspark.hoodie.write.lock.conflict.resolution.strategy=io.dredge.writer.hudi.DredgeConflictStrategy",
                "-Dspark.hoodie.clean.failed.writes.policy=LAZY"));
        options.addAll(Spark.s3aOptions(dredge));
        options.addAll(List.of(jvmOptions));
        return alone(options.toArray(String[]::new));
    }

    /** As the only writer of local tables, with no lock. */
    public static Spark alone(String... jvmOptions) {
        List<String> options = new ArrayList<>(List.of(
                "-Dspark.sql.extensions=org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
                "-Dspark.sql.catalog.spark_catalog=org.apache.spark.sql.hudi.catalog.HoodieCatalog",
                "-Duser.timezone=" + ZoneId.systemDefault().getId(),
                "-Dspark.serializer=org.apache.spark.serializer.KryoSerializer",
                "-Dspark.kryo.registrator=org.apache.spark.HoodieSparkKryoRegistrar",
                "-Dspark.hoodie.clean.automatic=false",
                "-Dspark.hoodie.archive.automatic=false",
                "-Dspark.hoodie.compact.inline=false",
                "-Dspark.hoodie.write.auto.upgrade=false",
                // Its timeline server would listen on every interface.
                "-Dspark.hoodie.embed.timeline.server=false",
                "-Dspark.hoodie.write.markers.type=DIRECT"));
        options.addAll(List.of(jvmOptions));
        return new Spark(Checkout.ROOT.resolve("system-tests/spark-hudi"), options);
    }

    /** A new folder in the installation's warehouse. */
    public static String onS3() {
        return "s3a://warehouse/" + newName();
    }

    public static String onDisk() {
        return "file://" + Checkout.scratch("hudi").resolve(newName());
    }

    /**
     * Creates a table, and connects it with its writers declared coordinated.
     *
     * @param definition what stands between the name and the location: {@code (id bigint) using hudi tblproperties (…)}
     */
    public static Connected create(Installation dredge, Spark spark, String location, String definition) {
        String name = newName();
        spark.sql("create table " + name + " " + definition + " location '" + location + "'");
        return new Connected(dredge.api().connect(name + ".t", "hudi", location), location, name);
    }

    private static String newName() {
        return "hudi_" + UUID.randomUUID().toString().substring(0, 8);
    }
}
