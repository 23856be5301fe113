package io.dredge.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedKafkaTest {
    @Test
    void keepsItsPortAndRecordsAcrossARestart(@TempDir Path folder) throws Exception {
        try (EmbeddedKafka kafka = new EmbeddedKafka(folder)) {
            kafka.start();
            String address = kafka.bootstrapServers();
            try (var producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", address), new StringSerializer(), new StringSerializer())) {
                producer.send(new ProducerRecord<>("events", "kept")).get();
            }

            kafka.stop();
            kafka.start();

            Map<String, Object> config =
                    Map.of("bootstrap.servers", address, "group.id", "test", "auto.offset.reset", "earliest");
            try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
                consumer.subscribe(List.of("events"));
                assertThat(consumer.poll(Duration.ofMinutes(2)))
                        .extracting(ConsumerRecord::value)
                        .containsExactly("kept");
            }
        }
    }
}
