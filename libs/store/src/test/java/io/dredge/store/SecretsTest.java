package io.dredge.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SecretsTest {
    private final Secrets secrets = secrets("the first key, long enough");

    @Test
    void sealedValuesAreUnreadableAndDifferEachTime() {
        byte[] sealed = secrets.sealJson("a@example.com");

        assertThat(new String(sealed, ISO_8859_1)).doesNotContain("example");
        assertThat(sealed).isNotEqualTo(secrets.sealJson("a@example.com"));
        assertThat(secrets.openJson(sealed, String.class)).isEqualTo("a@example.com");
    }

    @Test
    void theWrongKeyIsNamed() {
        byte[] sealed = secrets.sealJson("value");

        assertThatThrownBy(() -> secrets("another key, long enough").open(sealed))
                .hasMessageContaining("dredge.secret-key");
    }

    private static Secrets secrets(String key) {
        return new Secrets(key);
    }
}
