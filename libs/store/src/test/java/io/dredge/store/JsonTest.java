package io.dredge.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.store.erasure.ReceiptSigner;
import java.security.KeyPairGenerator;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JacksonException;

class JsonTest {
    record Sample(int rows, DayOfWeek day, Instant at, List<Map<String, Double>> nested) {}

    private static final Sample SAMPLE = new Sample(2, DayOfWeek.MONDAY, Instant.EPOCH, List.of(Map.of("share", 0.5)));

    @Test
    void storedValuesKeepTheirSpelling() {
        assertThat(Json.write(SAMPLE))
                .isEqualTo(
                        "{\"rows\":2,\"day\":\"MONDAY\",\"at\":\"1970-01-01T00:00:00Z\",\"nested\":[{\"share\":0.5}]}");
    }

    @Test
    void aReceiptIsSignedWithSortedKeysAndLowercaseConstants() throws Exception {
        String signed = ReceiptSigner.sign(
                SAMPLE, KeyPairGenerator.getInstance("Ed25519").generateKeyPair());

        assertThat(signed)
                .startsWith("{\"receipt\":{\"at\":\"1970-01-01T00:00:00Z\",\"day\":\"monday\","
                        + "\"nested\":[{\"share\":0.5}],\"rows\":2},\"signature\":{\"algorithm\":");
        assertThat(ReceiptSigner.verify(signed.getBytes(UTF_8))
                        .receipt()
                        .path("rows")
                        .asInt())
                .isEqualTo(2);
        assertThatThrownBy(() -> ReceiptSigner.verify(
                        signed.replace("\"rows\":2", "\"rows\":3,\"rows\":2").getBytes(UTF_8)))
                .hasMessageContaining("repeats a field");
    }

    @Test
    void aColumnIsReadWhateverFieldsAnotherReleaseWrote() {
        assertThat(Json.read("{\"added\":1}", Sample.class).rows()).isZero();
    }

    @Test
    void aUsersDocumentMayNeitherRepeatAFieldNorGoOnAfterItsEnd() {
        for (String text : List.of("{\"a\":1,\"a\":2}", "{} {}")) {
            assertThatThrownBy(() -> Json.STRICT.readTree(text)).isInstanceOf(JacksonException.class);
            assertThatThrownBy(() -> Json.STRICT.forType(Object.class).readValue(text))
                    .isInstanceOf(JacksonException.class);
        }
    }
}
