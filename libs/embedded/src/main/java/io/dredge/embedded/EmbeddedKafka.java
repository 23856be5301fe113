package io.dredge.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;

/** One Kafka node, broker and controller at once, in this JVM. */
public final class EmbeddedKafka implements EmbeddedServer {
    private static final int NODE = 1;
    private static final String CONTROLLER = "CONTROLLER";
    private static final String CONTROLLER_PORT = "controller-port";

    private final Path logs;
    private final KeptSettings settings;
    private @Nullable KafkaRaftServer server;

    public EmbeddedKafka(Path folder) {
        logs = folder.toAbsolutePath().resolve("data");
        if (logs.toString().contains(",")) {
            throw new DredgeException(
                    ErrorCode.INVALID_CONFIGURATION, "Kafka cannot use a folder with a comma in its path: " + folder);
        }
        settings = new KeptSettings(folder);
    }

    @Override
    public int port() {
        return settings.port("port");
    }

    public String bootstrapServers() {
        return Loopback.HOST + ":" + port();
    }

    @Override
    public synchronized void start() {
        if (server != null) {
            return;
        }
        settings.requireFree("port", "Kafka");
        settings.requireFree(CONTROLLER_PORT, "Kafka");
        try {
            if (Files.notExists(logs.resolve("meta.properties"))) {
                format();
            }
            server = new KafkaRaftServer(KafkaConfig.fromProps(configuration(), false), Time.SYSTEM);
            server.startup();
        } catch (Exception e) {
            stop();
            throw new DredgeException(
                    ErrorCode.UNAVAILABLE, "Cannot start the embedded Kafka in " + logs + ": " + e, e);
        }
    }

    @Override
    public synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    private void format() throws Exception {
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(NODE)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName(CONTROLLER)
                .addDirectory(logs.toString())
                .setMetadataLogDirectory(logs.toString())
                .run();
    }

    private Properties configuration() {
        String controller = Loopback.HOST + ":" + settings.port(CONTROLLER_PORT);
        Properties config = new Properties();
        config.put("node.id", NODE);
        config.put("process.roles", "broker,controller");
        config.put("log.dirs", logs.toString());
        config.put("listeners", "PLAINTEXT://" + bootstrapServers() + "," + CONTROLLER + "://" + controller);
        config.put("advertised.listeners", "PLAINTEXT://" + bootstrapServers());
        config.put("controller.listener.names", CONTROLLER);
        config.put("controller.quorum.voters", NODE + "@" + controller);

        // One node holds the only copy, and has nobody to wait for or hand over to.
        config.put("offsets.topic.replication.factor", "1");
        config.put("offsets.topic.num.partitions", "1");
        config.put("transaction.state.log.replication.factor", "1");
        config.put("transaction.state.log.min.isr", "1");
        config.put("transaction.state.log.num.partitions", "1");
        config.put("share.coordinator.state.topic.replication.factor", "1");
        config.put("share.coordinator.state.topic.min.isr", "1");
        config.put("group.initial.rebalance.delay.ms", "0");
        config.put("controlled.shutdown.enable", "false");

        // After a crash the broker cannot register until its former session has run out.
        config.put("broker.session.timeout.ms", "4000");
        config.put("broker.heartbeat.interval.ms", "500");

        // It shares a small heap and few cores with the services.
        config.put("log.cleaner.dedupe.buffer.size", "2097152");
        config.put("log.index.size.max.bytes", "1048576");
        config.put("log.segment.bytes", "67108864");
        config.put("num.network.threads", "1");
        config.put("num.io.threads", "2");
        config.put("background.threads", "2");
        config.put("group.coordinator.threads", "1");
        config.put("metadata.max.idle.interval.ms", "0");
        return config;
    }
}
