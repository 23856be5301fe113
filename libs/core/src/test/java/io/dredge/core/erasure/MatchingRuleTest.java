package io.dredge.core.erasure;

import static io.dredge.core.erasure.IdentityMatcher.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which stored values are the person, which are someone else, and which need a confirmation. */
class MatchingRuleTest {
    private static final UnaryOperator<String> KEYED = value -> "keyed " + value;

    enum Answer {
        SAME,
        OTHER,
        ASK
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            code  | C12345            | ~C12345    ~                      | SAME
            code  | C12345            | ~\u00a0C12345\u200b~              | SAME
            code  | C12345            | c12345                            | OTHER
            code  | C12345            | C123456                           | OTHER
            code  | jos\u00e9         | jose\u0301                        | SAME
            code  | jose\u0301        | jos\u00e9                         | SAME
            code  | jos\u00e9         | jose                              | OTHER
            code  | x2                | x\u00b2                           | OTHER
            code  | 7                 | 007                               | OTHER
            code  | 007               | 7                                 | OTHER
            code  | 7                 | 007.0                             | OTHER
            code  | 7                 | 7.0                               | SAME
            code  | 12345             | ~12345.00 ~                       | SAME
            code  | 7                 | 7.5                               | OTHER
            code  | 7                 | 7.000                             | OTHER
            code  | 1.1               | 1.10                              | OTHER
            code  | 12345678          | 1.2345678E7                       | SAME
            code  | 12000             | 12E3                              | OTHER
            code  | 1234570000000000  | 1.23457E+15                       | OTHER
            code  | 9007199254740993  | 9.007199254740992E15              | ASK
            email | ann@x.example     | Ann Lee <Ann@X.example>           | SAME
            email | ann@x.example     | "Lee, Ann" <ann@x.example>;       | SAME
            email | ann@x.example     | Zo\u00eb <mailto:ann@x.example>   | SAME
            email | ann@x.example     | ann@x.example <ann@x.example>     | SAME
            email | ann@x.example     | MAILTO:ann@x.example?subject=Hi   | SAME
            email | ann@x.example     | ann@x.example (Ann Lee)           | SAME
            email | ann@x.example     | 'ann@x.example'                   | SAME
            email | Ann <a@x.example> | a@x.example                       | SAME
            email | a=b@x.example     | Ann <a=b@x.example>               | SAME
            email | jos\u00e9@x.org   | JOSE\u0301@x.org                  | SAME
            email | a@b\u00fccher.org | a@xn--bcher-kva.org               | SAME
            email | a@stra\u00dfe.org | a@strasse.org                     | OTHER
            email | ann@x.example     | joann@x.example                   | OTHER
            email | ann@x.example     | Jo <jo.ann@x.example>             | OTHER
            email | ann@x.example     | o'ann@x.example                   | OTHER
            email | ann@x.example     | ann@x.example.au                  | OTHER
            email | ann@x.example     | ann+shop@x.example                | OTHER
            email | ann@x.example     | bob@x.example, joann@x.example    | OTHER
            email | ann@x.example     | bob@x.example;ann@x.example       | ASK
            email | ann@x.example     | bob@x.example, A <ann@x.example>  | ASK
            email | ann@x.example     | "ann@x.example" <bob@x.example>   | ASK
            email | ann@x.example     | jo ann@x.example                  | ASK
            """)
    void textMatchesAsPeopleStoreIt(String type, String wanted, String stored, Answer expected) {
        Identity identity = Identity.parse(type, wanted, null);
        assertThat(answer(identity, null, stored)).isEqualTo(expected);
        if (!stored.contains("E15")) {
            assertThat(answer(keyed(identity, null), null, stored))
                    .as("the watch")
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GB | 020 7946 0958       | +44 (0)20 7946-0958                | SAME
            GB | +442079460958       | (020) 7946 0958                    | SAME
            GB | +442079460958       | 0044 20 7946 0958                  | SAME
            GB | +442079460958       | 442079460958.0                     | SAME
            GB | +442079460958       | 4.42079460958E11                   | SAME
            GB | +442079460958       | 020 7946 0959                      | OTHER
            GB | +442079460958       | +1 207 946 0958                    | OTHER
            GB | +442079460958       | 020 7946 0958 ext. 12              | OTHER
            GB | +442079460958 x12   | 020 7946 0958 ext. 12              | SAME
            GB | +442079460958       | 020 7946 0111 / 020 7946 0958      | ASK
            US | +442079460958       | 442079460958                       | SAME
            US | +442079460958       | (207) 946-0958                     | OTHER
            US | +4930901820         | 030 901820                         | ASK
            US | +14532123456        | 4532123456                         | ASK
               | +442079460958       | tel:+44-20-7946-0958               | SAME
               | +442079460958       | 020 7946 0958                      | ASK
               | +442079460958       | 442079460958                       | ASK
            """)
    void phonesAreComparedAsNumbers(String region, String wanted, String stored, Answer expected) {
        Identity identity = Identity.parse("mobile_phone", wanted, null, PhoneNumbers.of(region));
        assertThat(answer(identity, region, stored)).isEqualTo(expected);
        if (expected == Answer.SAME) {
            assertThat(answer(keyed(identity, region), region, stored)).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
               | 020 7946 0958               | does not say its country
            US | 946 0958                    | not a whole number of US
            US | 4792345678                  | could be one in US or
            GB | +44 20                      | too few or too many digits
            GB | 0800 FLOWERS                | not one phone number
            GB | +442079460958 +442079460111 | not one phone number
            UK | +442079460958               | phone-region is 'UK'
            """)
    void anAmbiguousPhoneIsRefusedWithTheReason(String region, String value, String reason) {
        assertThatThrownBy(() -> Identity.parse("phone", value, null, PhoneNumbers.of(region)))
                .hasMessageContaining(reason)
                .hasMessageNotContaining(value);
    }

    @Test
    void aLinkedPhoneWithNoCountryIsAskedAboutInOtherSpellings() {
        Identity linked = Identity.found("phone", "020 7946 0958");
        assertThat(List.of("020 7946 0958", "+442079460958", "02079460958", "+442079460959"))
                .map(stored -> answer(linked, null, stored))
                .containsExactly(Answer.SAME, Answer.ASK, Answer.ASK, Answer.OTHER);
    }

    @ParameterizedTest
    @CsvSource({
        "id, 42, EXACT_NUMBER, 42.000, SAME",
        "id, 42, EXACT_NUMBER, 42.50, OTHER",
        "id, 42.5, EXACT_NUMBER, 42.50, SAME",
        "id, 4200, EXACT_NUMBER, 42.00, OTHER",
        "id, 007, EXACT_NUMBER, 7, ASK",
        "id, 9007199254740993, EXACT_NUMBER, 9007199254740993, SAME",
        "id, 9007199254740993, EXACT_NUMBER, 9007199254740992, OTHER",
        "id, 42, DOUBLE, 42.0, SAME",
        "id, 42, DOUBLE, 42.4, OTHER",
        "id, 42, DOUBLE, NaN, OTHER",
        "id, 9007199254740991, DOUBLE, 9007199254740991, SAME",
        "id, 9007199254740993, DOUBLE, 9007199254740992, ASK",
        "id, 9007199254740992, DOUBLE, 9007199254740993, ASK",
        "id, 9007199254740994, DOUBLE, 9007199254740992, OTHER",
        "id, 16777215, FLOAT, 16777215, SAME",
        "id, 16777217, FLOAT, 16777216, ASK",
        "phone, +442079460958, EXACT_NUMBER, 2079460958, SAME",
        "phone, +442079460958, DOUBLE, 442079460958, SAME"
    })
    void numbersMatchWhateverTypeHoldsThem(
            String type, String wanted, MatchingType storedAs, String stored, Answer expected) {
        IdentityMatcher matcher = matcher(Identity.parse(type, wanted, null), "GB");
        int answer = matcher.ofValue(storedAs.parse(stored));
        assertThat(judge(matcher, answer)).isEqualTo(expected);
        assertThat(matcher.ofValue(storedAs.parse(stored))).isEqualTo(answer);
        if (storedAs == MatchingType.EXACT_NUMBER && answer != NONE) {
            long whole = new BigDecimal(stored).longValue();
            assertThat(matcher.mayLieBetween(whole, whole + 1)).isTrue();
            assertThat(stored.endsWith(".50") ? answer : matcher.ofNumber(whole))
                    .isEqualTo(answer);
        }
    }

    @Test
    void aLinkToARoundedNumberLeadsToNobodyWithoutAsking() {
        IdentityMatcher matcher = matcher(Identity.found("id", MatchingType.print(9007199254740993d)), null);
        assertThat(judge(matcher, matcher.ofNumber(9007199254740992L))).isEqualTo(Answer.ASK);
        assertThat(MatchingType.print(42d)).isEqualTo("42");
    }

    @ParameterizedTest
    @EnumSource(names = "RAW", mode = EnumSource.Mode.EXCLUDE)
    void digestsOfTheValueAsTypedAndAsNormalisedMatch(IdentityFormat format) {
        Identity typed = Identity.parse("email", "Ann.Lee@X.example", null);
        for (String spelling : List.of("Ann.Lee@X.example", "ann.lee@x.example")) {
            String digest = format.apply(spelling);
            assertThat(answer(typed, null, digest + "  ")).isEqualTo(Answer.SAME);
            assertThat(answer(keyed(typed, null), null, digest)).isEqualTo(Answer.SAME);
            assertThat(answer(Identity.parse("email", digest, format.name()), null, "Ann <Ann.Lee@X.example>"))
                    .isEqualTo(Answer.SAME);
        }
        assertThat(answer(typed, null, format.apply("joann.lee@x.example"))).isEqualTo(Answer.OTHER);
    }

    @Test
    void requestsThatNameOnePersonInDifferentWaysAllCountTheRows() {
        Identity plain = Identity.parse("email", "ann@x.example", null);
        Map<UUID, List<Identity>> requests = new LinkedHashMap<>();
        List.of(Identity.parse("email", IdentityFormat.MD5.apply(plain.value()), "md5"), plain, keyed(plain, null))
                .forEach(identity -> requests.put(UUID.randomUUID(), List.of(identity)));
        SubjectIdentities subjects = new SubjectIdentities(requests, KEYED);

        int number = subjects.matcher("email").orElseThrow().ofText("ann@x.example");

        assertThat(subjects.requestsOf(number)).containsExactlyInAnyOrderElementsOf(requests.keySet());
        requests.forEach(
                (request, own) -> assertThat(subjects.identity(number, request)).isEqualTo(own.get(0)));
    }

    @Test
    void theQuickPathAgreesWithThePlainOneOnAnyMixOfParts() {
        List<String> parts = List.of(
                " ",
                "\u00a0",
                "<",
                ">",
                "\"",
                "'",
                "mailto:",
                ",",
                ";",
                ".",
                ".0",
                "0",
                "-",
                "(",
                ")",
                "x",
                "jo",
                "@",
                "\u0301",
                "+",
                "E7",
                "\0",
                "bob@y.org");
        Random random = new Random(1);
        Map<String, List<String>> wanted = Map.of(
                "email", List.of("a@x.org", "ann.lee@x.org", "jos\u00e9@x.org", "unknown"),
                "code", List.of("7", "12345678", "jos\u00e9", "1.2345678"),
                "phone", List.of("+442079460958", "020 7946 0958"));
        for (String type : List.of("email", "code", "phone")) {
            for (String value : wanted.get(type)) {
                IdentityMatcher matcher = matcher(Identity.found(type, value), "GB");
                List<String> middles =
                        List.of(value, value.toUpperCase(Locale.ROOT), IdentityFormat.MD5.apply(value), "jose");
                for (int round = 0; round < 1_000; round++) {
                    StringBuilder stored = new StringBuilder(middles.get(random.nextInt(middles.size())));
                    for (int more = random.nextInt(4); more > 0; more--) {
                        stored.insert(
                                random.nextBoolean() ? 0 : stored.length(), parts.get(random.nextInt(parts.size())));
                    }
                    byte[] bytes = ("@7" + stored + "0@").getBytes(UTF_8);
                    assertThat(matcher.ofText(bytes, 2, bytes.length - 4))
                            .as("'%s' for '%s'", stored, value)
                            .isEqualTo(matcher.ofText(stored.toString()));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "email, ann@x.example, Bob Lee <bob%d@x.example>",
        "email, ann@x.example, bob%d@x.example",
        "id, 42, 10%d.0",
        "phone, +442079460958, +44 20 7123 %d"
    })
    void otherPeoplesAsciiValuesAllocateNothing(String type, String wanted, String pattern) {
        IdentityMatcher matcher = matcher(Identity.parse(type, wanted, null), "GB");
        byte[][] values = new byte[2_000][];
        for (int at = 0; at < values.length; at++) {
            values[at] = String.format(Locale.ROOT, pattern, 1_000 + at).getBytes(UTF_8);
        }
        com.sun.management.ThreadMXBean thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = 0;
        int found = 0;
        for (int round = 0; round < 2; round++) {
            long before = thread.getCurrentThreadAllocatedBytes();
            for (byte[] value : values) {
                found += matcher.ofText(value, 0, value.length) == NONE ? 0 : 1;
            }
            allocated = thread.getCurrentThreadAllocatedBytes() - before;
        }
        assertThat(found).isZero();
        // The smallest object has 16 bytes.
        assertThat(allocated / values.length).isLessThan(16);
    }

    private static Identity keyed(Identity identity, String region) {
        return identity.toKeyed(KEYED, PhoneNumbers.of(region), EnumSet.complementOf(EnumSet.of(IdentityFormat.RAW)));
    }

    private static Answer answer(Identity identity, String region, String stored) {
        IdentityMatcher matcher = matcher(identity, region);
        byte[] bytes = stored.getBytes(UTF_8);
        assertThat(matcher.ofText(bytes, 0, bytes.length)).as("the quick path").isEqualTo(matcher.ofText(stored));
        return judge(matcher, matcher.ofText(stored));
    }

    private static Answer judge(IdentityMatcher matcher, int answer) {
        return answer == NONE ? Answer.OTHER : matcher.isCertain(answer) ? Answer.SAME : Answer.ASK;
    }

    private static IdentityMatcher matcher(Identity identity, String region) {
        return new SubjectIdentities(Map.of(UUID.randomUUID(), List.of(identity)), KEYED, PhoneNumbers.of(region))
                .matcher(identity.type())
                .orElseThrow();
    }
}
