package io.dredge.store.erasure;

import static io.dredge.core.erasure.IdentityMatcher.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentityFormat;
import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.core.erasure.state.NamedIdentity;
import io.dredge.store.Secrets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class IdentityVaultTest {
    /** Six identities, as release 0.1.0 sealed them for a request in flight. */
    private static final String RELEASED_REQUEST = """
            muYRFqt6alzoS1MMdEQXpbbvL9gvbb7MmgyH95k31MwmXPLjWAmC2JbpNFUH6v0IFmI3gairVAzPGBx5bxEYh0bYDvJMzRy5FnWO
            JvV8/tGbu5n6zXAqQXkwfc21zNv0mKiAQgN9tscVtU/XFfcMHTYnuR0FCE1QOHLtyOq99lutIpBvXgllWnTC6W6F2veUDv+ln2iu
            +wL72azVFIAvofZtwxVIgqSOmrRzR7Kx/oZnl8wVoC5lGJreTYlrwKw0NseO2czboOKwzLi92AEqHOr0J+jt2rLYkRmRUZsQ36IM
            a3ty
            """;
    /** The hashes that it kept of them for the watch. */
    private static final String RELEASED_HASHES = """
            oeEEGK1TlMIOuKUG6T7cxiz9uvAAE7s3l///+QE/0bC05m7mTsAOCXDUlOkWq3P7eIGevpVeMcYaU/swzk8ueAFRjv7h6qrtcyei
            LtsD9bHV1Hkb5I7Efo7Y0KwDgpsehvCHJYrX8G2inpMWwanM/JASjih+/v/jjB7JFr58puHcEIFQVQT9i96yFRFY9skNUBKAPNbQ
            ewakyHPDyR6D1cMxb8CyE/DUNWF8BJzLIk/8gMd90XoNrjTUm/ZQbJhpKvKnuwiLUF9b77jMZNmlzs/zDMJV5LoWc2RfrKp4Y6gQ
            wB75aeixcLbDKk+Oj8mgywwtNPPOoENOJXuLP3ZjLSrA5PDNYdPPONzGaVGRK2WpTn0XpcGlmwMbsBRzB0DdcA+67skHPfc7TtE6
            J3u7qc4+gJyJtlJG0lNkLLH4tqCt3WgS6VY4pN7jlMYBzl6Vda+5a9RqqT9hiBg=
            """;

    private final IdentityVault vault = new IdentityVault(
            new Secrets("the key of an installation of the first release"), new MatchingProperties("GB"));

    @ParameterizedTest
    @ValueSource(strings = {RELEASED_REQUEST, RELEASED_HASHES})
    void whatTheFirstReleaseStoredKeepsMatching(String sealed) {
        SubjectIdentities subjects = subjects(Base64.getMimeDecoder().decode(sealed));

        assertThat(List.of(
                        " ANN.lee@x.example",
                        "Ann <ann.lee@x.example>",
                        IdentityFormat.SHA256.apply("ann.lee@x.example"),
                        "Jose\u0301@x.example",
                        "jos\u00e9@x.example",
                        "Bob@x.example",
                        "joann.lee@x.example"))
                .map(matcher(subjects, "email")::ofText)
                .containsExactly(0, 0, 0, 1, 1, 5, NONE);
        assertThat(matcher(subjects, "phone").ofText("020 7946 0958")).isEqualTo(2);
        assertThat(List.<Object>of(42L, 42.0, "42 ", "042", "C12345  "))
                .map(matcher(subjects, "id")::ofValue)
                .containsExactly(3, 3, 3, NONE, 4);
    }

    @Test
    void theFirstReleasesLinkedIdentitiesAreReadFromJson() {
        String stored = "{\"type\":\"id\",\"value\":\"42\",\"format\":\"RAW\",\"keyed\":false}";
        assertThat(new JsonMapper().readValue(stored, Identity.class)).isEqualTo(Identity.found("id", "42"));
    }

    @Test
    void theSpellingThatWasTypedOutlivesSealingAndHashing() {
        List<NamedIdentity> named = List.of(new NamedIdentity(1, Identity.parse("email", "Ann.Lee@X.example", null)));
        for (byte[] sealed : List.of(vault.seal(named), vault.sealHashes(named))) {
            assertThat(List.of(IdentityFormat.MD5, IdentityFormat.SHA1, IdentityFormat.SHA256))
                    .map(format -> matcher(subjects(sealed), "email").ofText(format.apply("Ann.Lee@X.example")))
                    .containsExactly(0, 0, 0);
        }
    }

    private SubjectIdentities subjects(byte[] sealed) {
        return vault.subjects(Map.of(
                UUID.randomUUID(),
                vault.open(sealed).stream().map(NamedIdentity::identity).toList()));
    }

    private static IdentityMatcher matcher(SubjectIdentities subjects, String type) {
        return subjects.matcher(type).orElseThrow();
    }
}
