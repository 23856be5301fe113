package io.dredge.coordinator.rest;

import static io.dredge.coordinator.TestCoordinator.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.coordinator.TestCoordinator;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class RestErrorsTest {
    @Test
    void aMessageIsCutForAClientButNotForAJobThatWillStoreIt() {
        TableIdentifier name = first().newTable(Map.of());
        String value = "someone@example.com,".repeat(200);
        String body = "{\"requirements\": [], \"updates\": [{\"action\": \"" + value + "\"}]}";

        assertThat(refusal(TestCoordinator.path(name), body)).contains("characters left out");
        assertThat(refusal("/internal/tables/" + first().ref(name).key(), body)).contains(value);
    }

    private static String refusal(String path, String body) {
        return first().send("POST", path, body).join().body();
    }
}
