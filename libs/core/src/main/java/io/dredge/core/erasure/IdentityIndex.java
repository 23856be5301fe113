package io.dredge.core.erasure;

import static io.dredge.core.erasure.IdentityMatcher.NONE;

import io.dredge.core.erasure.MatchingRule.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/**
 * The wanted identities of one type, under every form that a stored value is looked up by. Filled once, then shared.
 */
final class IdentityIndex implements IdentityLookup {
    private final MatchingRule rule;
    private final UnaryOperator<String> keyedHash;
    private final BiConsumer<Integer, Integer> same;
    private final Map<String, Integer> plain = new HashMap<>();
    private final List<Map.Entry<String, Integer>> typed = new ArrayList<>();
    /** The numbers of identities that a numeric column would spell otherwise, such as 7 for 007. */
    private final Map<String, Integer> respelled = new HashMap<>();

    private final Map<Double, Integer> rounded = new HashMap<>();
    private final Map<String, Integer> national = new HashMap<>();
    /** Phone numbers that a link led to, and that do not say their country. */
    private final Map<String, Integer> countryless = new HashMap<>();

    private final Map<String, Integer> digests = new HashMap<>();
    private final Map<String, Integer> keyed = new HashMap<>();
    private final Set<IdentityFormat> formats = EnumSet.noneOf(IdentityFormat.class);
    private final Map<IdentityFormat, Map<String, Integer>> digestsOfPlain = new ConcurrentHashMap<>();

    /** @param same is told of two numbers whose identities turn out to be one identifier */
    IdentityIndex(MatchingRule rule, UnaryOperator<String> keyedHash, BiConsumer<Integer, Integer> same) {
        this.rule = rule;
        this.keyedHash = keyedHash;
        this.same = same;
    }

    void add(Identity identity, int number) {
        if (identity.format() != IdentityFormat.RAW) {
            formats.add(identity.format());
            put(identity.keyed() ? keyed : digests, identity.value(), number);
            identity.variants().forEach(hash -> put(keyed, hash, number));
            return;
        }
        // An earlier release, or a search that knew no region, may have left it in another form.
        String normal = rule.normalise(identity.value());
        if (normal.isEmpty()) {
            return;
        }
        put(plain, normal, number);
        identity.variants().forEach(text -> typed.add(Map.entry(text, number)));
        if (!normal.equals(identity.value())) {
            typed.add(Map.entry(identity.value(), number));
        }
        if (rule.kind() == Kind.PHONE
                && !PhoneNumbers.digitsWithoutCountry(normal).isEmpty()) {
            countryless.put(PhoneNumbers.digitsWithoutCountry(normal), number);
        } else if (rule.kind() == Kind.PHONE) {
            PhoneNumbers.nationalDigits(normal).forEach(digits -> national.put(digits, number));
        }
        BigDecimal numeric = rule.kind() == Kind.OTHER ? NumericIdentifiers.parse(normal) : null;
        if (numeric != null) {
            if (!NumericIdentifiers.print(numeric).equals(normal)) {
                respelled.put(NumericIdentifiers.print(numeric), number);
            }
            if (Math.abs(numeric.doubleValue()) >= NumericIdentifiers.INEXACT_DOUBLES) {
                rounded.put(numeric.doubleValue(), number);
            }
        }
    }

    /** Reports each identity that is also wanted as a digest or a keyed hash. */
    void findTwins() {
        if (hasDigests()) {
            plain.forEach((normal, number) -> report(amongHashed(normal, normal), number));
            typed.forEach(text -> report(amongHashed(text.getKey(), rule.normalise(text.getKey())), text.getValue()));
        }
        if (!keyed.isEmpty()) {
            digests.forEach((digest, number) -> report(keyed.getOrDefault(keyedHash.apply(digest), NONE), number));
        }
    }

    @Override
    public MatchingRule rule() {
        return rule;
    }

    @Override
    public boolean hasDigests() {
        return !formats.isEmpty();
    }

    @Override
    public Collection<String> normalForms() {
        return plain.keySet();
    }

    @Override
    public int find(String text, String normal) {
        int match = plain.getOrDefault(normal, NONE);
        if (match == NONE && hasDigests()) {
            match = amongHashed(text, normal);
        }
        return match == NONE ? asStoredDigest(normal) : match;
    }

    @Override
    public int findRespelled(String number) {
        return respelled.getOrDefault(number, NONE);
    }

    @Override
    public int findRounded(double value) {
        return rounded.getOrDefault(value, NONE);
    }

    @Override
    public int findNational(String digits) {
        return national.getOrDefault(digits, NONE);
    }

    @Override
    public int findCountryless(String text, List<String> readings) {
        if (countryless.isEmpty()) {
            return NONE;
        }
        return PhoneNumbers.spellingsWithoutCountry(text, readings).stream()
                .mapToInt(digits -> countryless.getOrDefault(digits, NONE))
                .max()
                .orElse(NONE);
    }

    @Override
    public void beginComparison() {}

    @Override
    public Optional<Map<IdentityFormat, Collection<String>>> keys() {
        if (hasDigests()) {
            return Optional.empty();
        }
        Set<String> raw = new HashSet<>();
        List.of(plain, respelled, national, countryless).forEach(forms -> raw.addAll(forms.keySet()));
        rounded.keySet().forEach(value -> raw.add(Double.toString(value)));
        Map<IdentityFormat, Collection<String>> keys = new EnumMap<>(IdentityFormat.class);
        for (IdentityFormat format : IdentityFormat.values()) {
            keys.put(
                    format,
                    format == IdentityFormat.RAW
                            ? raw
                            : digestsOfPlain
                                    .computeIfAbsent(format, this::digestPlain)
                                    .keySet());
        }
        return Optional.of(keys);
    }

    private void put(Map<String, Integer> forms, String form, int number) {
        Integer known = forms.putIfAbsent(form, number);
        report(known == null ? NONE : known, number);
    }

    private void report(int known, int number) {
        if (known != NONE && known != number) {
            same.accept(known, number);
        }
    }

    private int amongHashed(String text, String normal) {
        if (rule.hasOneSpelling(text, normal)) {
            return amongHashed(normal);
        }
        int match = NONE;
        for (String spelling : rule.spellings(text, normal)) {
            match = match == NONE ? amongHashed(spelling) : match;
        }
        return match;
    }

    private int amongHashed(String spelling) {
        int match = NONE;
        for (IdentityFormat format : formats) {
            match = match == NONE && !spelling.isBlank() ? ofDigest(format.apply(spelling)) : match;
        }
        return match;
    }

    private int ofDigest(String digest) {
        int match = digests.getOrDefault(digest, NONE);
        return match == NONE && !keyed.isEmpty() ? keyed.getOrDefault(keyedHash.apply(digest), NONE) : match;
    }

    /** A column can hold digests in place of the identifiers. */
    private int asStoredDigest(String value) {
        IdentityFormat format = IdentityFormat.resembledBy(value);
        if (format == IdentityFormat.RAW) {
            return NONE;
        }
        String digest = value.toLowerCase(Locale.ROOT);
        int match = digestsOfPlain.computeIfAbsent(format, this::digestPlain).getOrDefault(digest, NONE);
        return match == NONE ? ofDigest(digest) : match;
    }

    private Map<String, Integer> digestPlain(IdentityFormat format) {
        Map<String, Integer> all = new HashMap<>();
        BiConsumer<String, Integer> digest = (text, number) ->
                rule.spellings(text, rule.normalise(text)).forEach(form -> all.putIfAbsent(format.apply(form), number));
        plain.forEach(digest);
        typed.forEach(text -> digest.accept(text.getKey(), text.getValue()));
        return all;
    }
}
