package io.dredge.tables.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentityFormat;
import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.LookupKeyConsumer;
import io.dredge.core.erasure.PhoneNumbers;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchScope;
import io.dredge.core.erasure.SubjectIdentities;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Filters change which files a search reads, and never what it finds. */
class FilterMatchingTest {
    private static final UUID REQUEST = new UUID(0, 1);
    private static final String A_UUID = "123e4567-e89b-12d3-a456-426614174000";

    /** Each is both a request and a stored value. */
    private static final Map<String, List<String>> SPELLINGS = Map.of(
            "email",
            split("ann@x.example|Ann Lee <Ann@X.example>|mailto:ann@x.example?subject=Hi|ann@x.example (Ann)"
                    + "|bob@x.example, ann@x.example|bob@x.example|jos\u00e9@x.org|JOSE\u0301@x.org|a@b\u00fccher.org"
                    + "|a@xn--bcher-kva.org|unknown"),
            "code",
            split("7|007|7.0|+7|42.5|42.50|12345678|1.2345678E7|16777217|9007199254740993|9007199254740992"
                    + "|9.007199254740992E15|123456789012345678901|jos\u00e9|jose\u0301|C12345|" + A_UUID + "|"
                    + A_UUID.toUpperCase(Locale.ROOT)),
            "phone",
            split("+442079460958|+44 (0)20 7946-0958|020 7946 0958|2079460958|442079460958|4.42079460958E11"
                    + "|0044 20 7946 0958|020 7946 0958 ext. 12|+442079460958 x12|call +442079460958 or +4930901820"
                    + "|+4930901820|030 901820|+14532123456|4532123456"));

    private static final List<String> PADDING = split(" |\u00a0|\u200b|\0|<|>|\"|'|,|;|.0|0|-|jo|@|\u0301|+");

    @ParameterizedTest
    @CsvSource({"email,", "code,", "phone,", "phone,GB", "phone,US"})
    void aSearchWithFiltersFindsExactlyWhatOneWithoutThemFinds(String type, String region, @TempDir Path folder) {
        PhoneNumbers phones = PhoneNumbers.of(region);
        PrivacyDeclaration declaration = declaring(type);
        ValueFiles table = new ValueFiles(folder);
        Random random = new Random(16);
        // With one value in a file, no other value can hide a key that its filter lacks.
        for (String spelling : SPELLINGS.get(type)) {
            List<Object> stored = new ArrayList<>(formsOf(spelling));
            for (int more = 0; more < 4; more++) {
                String padding = PADDING.get(random.nextInt(PADDING.size()));
                stored.add(random.nextBoolean() ? padding + spelling : spelling + padding);
            }
            stored.forEach(value -> table.write("file-" + table.values.size(), List.of(value)));
        }
        MemoryFilters filters = new MemoryFilters();
        assertThat(table.build(declaration, phones, filters).unreadable()).isZero();

        for (String wanted : SPELLINGS.get(type)) {
            IdentitySearch search = new IdentitySearch(
                    new SubjectIdentities(Map.of(REQUEST, List.of(Identity.found(type, wanted))), same -> same, phones),
                    declaration);
            SearchResult plain = table.search(search, SearchScope.PRUNED);
            SearchResult filtered = table.search(search.withFilters(filters), SearchScope.PRUNED);

            assertThat(filtered)
                    .as(wanted)
                    .usingRecursiveComparison()
                    .ignoringFields("coverage.filesRuledOut")
                    .isEqualTo(plain);
            assertThat(plain.holders()).isNotEmpty();
            assertThat(filtered.coverage().filesRuledOut()).isGreaterThan(table.values.size() / 4);
        }
    }

    /** If this fails, stored filters would give wrong answers: raise {@code MatchingRule.VERSION}, and update both. */
    @Test
    void theKeysOfStoredValuesChangeOnlyWithTheRulesVersion() {
        Set<String> keys = new TreeSet<>();
        LookupKeyConsumer collecting = new LookupKeyConsumer() {
            @Override
            public void accept(String type, IdentityFormat format, String key) {
                keys.add(type + " " + format + " " + key);
            }

            @Override
            public void markIncomplete() {}
        };
        SPELLINGS.forEach((type, spellings) -> {
            SubjectIdentities subjects = IdentitySearch.recording(declaring(type), PhoneNumbers.of("GB"), collecting)
                    .subjects();
            IdentityMatcher matcher = subjects.matcher(type).orElseThrow();
            // Java's releases print some doubles differently, and a filter counts for only one release.
            spellings.stream()
                    .flatMap(text -> formsOf(text).stream())
                    .filter(value -> !(value instanceof Float || value instanceof Double))
                    .forEach(matcher::ofValue);
            assertThat(subjects.describeRules(List.of(type)).get(0)).startsWith("1 ");
        });

        assertThat(IdentityFormat.MD5.apply(String.join("\n", keys))).isEqualTo("6e315d2c4de9226f8ec4a1222383488f");
    }

    private static List<Object> formsOf(String text) {
        List<Object> forms = new ArrayList<>(List.of(text, text.getBytes(StandardCharsets.UTF_8)));
        forms.add(IdentityFormat.MD5.apply(text));
        forms.add(IdentityFormat.SHA1.apply(text).toUpperCase(Locale.ROOT));
        forms.add(IdentityFormat.SHA256.apply(text.toLowerCase(Locale.ROOT)) + " ");
        if (text.matches("[\\d.E]+")) {
            BigDecimal number = new BigDecimal(text);
            BigInteger whole = number.toBigInteger();
            forms.addAll(List.of(number, whole, whole.longValue(), number.doubleValue(), number.floatValue()));
        } else if (text.equals(A_UUID)) {
            forms.add(UUID.fromString(text));
        }
        return forms;
    }

    private static PrivacyDeclaration declaring(String type) {
        return new PrivacyDeclaration(Map.of(type, List.of("column")), List.of(), List.of());
    }

    private static List<String> split(String texts) {
        return Stream.of(texts.split("\\|", -1)).toList();
    }
}
