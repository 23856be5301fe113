package io.dredge.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class CoordinatorPropertiesTest {
    @Test
    void theDefaultsAreThoseInTheManual() {
        assertThat(TestCoordinator.first().bean(CoordinatorProperties.class))
                .isEqualTo(new CoordinatorProperties(
                        Duration.ofDays(7),
                        Duration.ofDays(90),
                        Duration.ofSeconds(45),
                        Duration.ofSeconds(1),
                        Duration.ofSeconds(12),
                        Duration.ofSeconds(10),
                        2_000,
                        32));
    }
}
