package io.dredge.core.erasure;

import static io.dredge.core.erasure.IdentityMatcher.NONE;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Stands in for an {@link IdentityIndex}, finds nobody, and passes on the key of each look-up. A matcher stops only at a
 * match, so with this it makes every look-up that it could make for any request.
 */
record LookupRecorder(String type, MatchingRule rule, LookupKeyConsumer consumer) implements IdentityLookup {
    @Override
    public boolean hasDigests() {
        return true;
    }

    @Override
    public Collection<String> normalForms() {
        return List.of();
    }

    @Override
    public int find(String text, String normal) {
        IdentityFormat format = IdentityFormat.resembledBy(normal);
        if (format != IdentityFormat.RAW) {
            consumer.accept(type, format, normal.toLowerCase(Locale.ROOT));
        }
        return record(normal);
    }

    @Override
    public int findRespelled(String number) {
        return record(number);
    }

    @Override
    public int findRounded(double value) {
        return record(Double.toString(value));
    }

    @Override
    public int findNational(String digits) {
        return record(digits);
    }

    @Override
    public int findCountryless(String text, List<String> readings) {
        PhoneNumbers.spellingsWithoutCountry(text, readings).forEach(this::record);
        return NONE;
    }

    @Override
    public void beginComparison() {
        consumer.markIncomplete();
    }

    @Override
    public Optional<Map<IdentityFormat, Collection<String>>> keys() {
        return Optional.empty();
    }

    private int record(String key) {
        consumer.accept(type, IdentityFormat.RAW, key);
        return NONE;
    }
}
