package io.dredge.system.commits;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.embedded.Database;
import io.dredge.harness.Checkout;
import io.dredge.harness.Cluster;
import io.dredge.harness.Installation;
import io.dredge.harness.LossyProxy;
import io.dredge.harness.Service;
import io.dredge.harness.ServiceProcess;
import io.dredge.service.events.KafkaTopics;
import io.dredge.store.commit.CommitEvent;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The seed chooses the faults' order and the replies that are dropped. {@code -Ddredge.rounds} repeats the faults. */
class CoordinatorFaultsIT {
    private static final long SEED = Long.getLong("dredge.seed", 4);
    private static final int ROUNDS = Integer.getInteger("dredge.rounds", 1);

    private final Random random = new Random(SEED);
    private final List<WrittenTable> tables = new ArrayList<>();

    @Test
    void everyAcknowledgedCommitIsInTheHistoryOnceAndIsAnnouncedInOrder() throws IOException {
        try (Cluster cluster = new Cluster(Checkout.scratch("coordinator-faults"), Service::fromClassPath)) {
            List<ServiceProcess> coordinators = List.of(cluster.coordinator(), cluster.add(Service.COORDINATOR));
            try (LossyProxy proxy = new LossyProxy(
                    coordinators.get(0).url(), coordinators.get(1).url())) {
                cluster.set("dredge.catalog-uri", proxy.url() + "/catalog").add(Service.WORKER);
                Installation dredge = cluster.start();
                Database database = cluster.postgres().database();
                JdbcClient jdbc = JdbcClient.create(
                        new DriverManagerDataSource(database.url(), database.user(), database.password()));
                try (RESTCatalog catalog = dredge.newCatalog(Map.of("uri", proxy.url() + "/catalog"))) {
                    tables.add(new WrittenTable(dredge, catalog, Map.of()));
                    tables.add(new WrittenTable(
                            dredge, catalog, Map.of("dredge.append-only", "true", "format-version", "3")));
                    Random drops = new Random(SEED);
                    proxy.dropRepliesIf(() -> drops.nextInt(12) == 0);
                    try {
                        tables.forEach(WrittenTable::start);
                        runFaults(cluster, coordinators, jdbc);
                        await(() -> proxy.struck() > 0 && tables.stream().allMatch(WrittenTable::wasCompacted));
                    } finally {
                        tables.forEach(WrittenTable::stop);
                    }
                    await(() ->
                            count(jdbc, "job where status in ('QUEUED', 'RUNNING')") + count(jdbc, "job_request") == 0);
                    tables.forEach(WrittenTable::check);
                }
                checkEvents(dredge, jdbc);
                System.out.printf("Seed %d: %d replies dropped; %s%n", SEED, proxy.struck(), tables);
            }
        }
    }

    private void runFaults(Cluster cluster, List<ServiceProcess> coordinators, JdbcClient jdbc) {
        List<Runnable> faults = new ArrayList<>(List.of(
                () -> {
                    ServiceProcess victim = coordinators.get(random.nextInt(2));
                    victim.kill();
                    awaitCommits();
                    victim.start().awaitReady();
                },
                () -> {
                    cluster.postgres().stop();
                    cluster.postgres().start();
                },
                () -> {
                    cluster.kafka().stop();
                    awaitCommits();
                    assertThat(count(jdbc, "commit_outbox")).isPositive();
                    cluster.kafka().start();
                }));
        awaitCommits();
        for (int round = 0; round < ROUNDS; round++) {
            Collections.shuffle(faults, random);
            for (Runnable fault : faults) {
                fault.run();
                awaitCommits();
            }
        }
    }

    private void awaitCommits() {
        for (WrittenTable table : tables) {
            int wanted = table.acknowledged() + 5;
            await(() -> table.acknowledged() >= wanted);
        }
    }

    private static void checkEvents(Installation dredge, JdbcClient jdbc) {
        await(() -> count(jdbc, "commit_outbox") == 0);
        Map<UUID, Set<Long>> firstSeen = new HashMap<>();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                dredge.setting("kafka"),
                "auto.offset.reset",
                "earliest",
                "enable.metrics.push",
                false);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.partitionsFor(KafkaTopics.COMMITS).stream()
                    .map(part -> new TopicPartition(KafkaTopics.COMMITS, part.partition()))
                    .toList());
            consumer.assign(ends.keySet());
            while (ends.keySet().stream().anyMatch(part -> consumer.position(part) < ends.get(part))) {
                consumer.poll(Duration.ofSeconds(1)).forEach(record -> {
                    CommitEvent event = CommitEvent.parse(record.value());
                    firstSeen
                            .computeIfAbsent(event.tableKey(), key -> new LinkedHashSet<>())
                            .add(event.sequence());
                });
            }
        }
        assertThat(firstSeen).hasSize(2).allSatisfy((table, sequences) -> {
            long commits = jdbc.sql("select commit_count from managed_table where key = ?")
                    .param(table)
                    .query(Long.class)
                    .single();
            assertThat(sequences)
                    .containsExactlyElementsOf(
                            LongStream.rangeClosed(1, commits).boxed().toList());
        });
    }

    private static long count(JdbcClient jdbc, String rows) {
        return jdbc.sql("select count(*) from " + rows).query(Long.class).single();
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(250))
                .atMost(Duration.ofMinutes(4))
                .until(condition);
    }
}
