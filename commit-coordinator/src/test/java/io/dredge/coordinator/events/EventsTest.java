package io.dredge.coordinator.events;

import static io.dredge.coordinator.TestCoordinator.eventually;
import static io.dredge.coordinator.TestCoordinator.first;
import static io.dredge.coordinator.TestCoordinator.second;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.coordinator.CommitRequests;
import io.dredge.core.access.Role;
import io.dredge.embedded.SharedServers;
import io.dredge.service.events.KafkaTopics;
import io.dredge.store.commit.CommitEvent;
import io.dredge.store.commit.CommitEvent.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

class EventsTest {
    @Test
    void eachChangeOnAnyReplicaIsAnnouncedInOrderWithItsAuthor() throws IOException {
        TableIdentifier name = first().newTable(Map.of());
        UUID key = first().ref(name).key();
        List<String> versions = new ArrayList<>();
        try (RESTCatalog writer = second().newCatalog(Map.of("token", first().newToken(Role.WRITER, "lake")))) {
            for (Table table : List.of(first().load(name), writer.loadTable(name))) {
                CommitRequests.appendTo(table);
                versions.add(Long.toString(table.currentSnapshot().snapshotId()));
            }
        }
        TableIdentifier renamed = TableIdentifier.of(name.namespace(), "renamed");
        first().catalog().renameTable(name, renamed);
        second().catalog().dropTable(renamed, false);
        first().backends().forget(key, null);

        List<CommitEvent> events = read(key, 6);

        assertThat(events).extracting(CommitEvent::sequence).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
        assertThat(events)
                .extracting(CommitEvent::kind)
                .containsExactly(
                        Kind.CREATED, Kind.COMMITTED, Kind.COMMITTED, Kind.RENAMED, Kind.DROPPED, Kind.FORGOTTEN);
        assertThat(events.subList(1, 3)).extracting(CommitEvent::version).isEqualTo(versions);
        assertThat(events.get(1).by()).isEqualTo("admin");
        assertThat(events.get(2).by()).startsWith("token:");
        assertThat(first().jdbc()
                        .sql("select author from table_change where table_key = ? and ? = any(added)")
                        .params(key, versions.get(1))
                        .query(String.class)
                        .single())
                .isEqualTo(events.get(2).by());
    }

    private static List<CommitEvent> read(UUID table, int count) {
        Set<CommitEvent> events = new LinkedHashSet<>();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                SharedServers.kafka().bootstrapServers(),
                "auto.offset.reset",
                "earliest",
                "enable.metrics.push",
                false);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            eventually(() -> !consumer.partitionsFor(KafkaTopics.COMMITS).isEmpty());
            consumer.assign(consumer.partitionsFor(KafkaTopics.COMMITS).stream()
                    .map(partition -> new TopicPartition(KafkaTopics.COMMITS, partition.partition()))
                    .toList());
            eventually(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> {
                    if (record.key().equals(table.toString())) {
                        events.add(CommitEvent.parse(record.value()));
                    }
                });
                return events.size() == count;
            });
        }
        return List.copyOf(events);
    }
}
