package io.dredge.service.startup;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class ServiceLauncherTest {
    @ParameterizedTest
    @ValueSource(strings = {"postgres://dredge:secret@127.0.0.1/dredge", "jdbc:postgres://127.0.0.1/dredge", ""})
    void itDoesNotWaitForeverForAUrlThatNoDriverTakes(String url) {
        StandardEnvironment settings = new StandardEnvironment();
        settings.getPropertySources().addFirst(new MapPropertySource("test", Map.of("spring.datasource.url", url)));

        assertTimeoutPreemptively(Duration.ofMinutes(2), () -> ServiceLauncher.awaitDatabase(settings));
    }
}
