package io.dredge.core.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Tells whether a stored value is one of the wanted identities of a type, and answers with that identity's number in
 * {@link Subjects}, or {@link #NONE}. Safe for many threads.
 */
public final class IdentityMatcher {
    public static final int NONE = -1;

    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?\\d{1,38}");
    /** A bound that is shorter than this says too little to point at anyone. */
    private static final int SHORTEST_TELLING_BOUND = 8;

    private record Form(IdentityFormat format, boolean keyed) {}

    private final boolean email;
    private final UnaryOperator<String> keyedHash;
    private final Map<String, Integer> plain = new HashMap<>();
    private final Map<BigInteger, Integer> numbers = new HashMap<>();
    private final Map<Form, Map<String, Integer>> hashed = new HashMap<>();
    private final Map<IdentityFormat, Map<String, Integer>> digestsOfPlain = new ConcurrentHashMap<>();
    private final Prefilter prefilter;
    private final long[] sortedNumbers;
    private final String[] sortedPlain;

    IdentityMatcher(String type, List<Identity> all, UnaryOperator<String> keyedHash) {
        email = Identity.isEmail(type);
        this.keyedHash = keyedHash;
        for (int number = 0; number < all.size(); number++) {
            if (all.get(number).type().equals(type)) {
                add(all.get(number), number);
            }
        }
        sortedPlain = plain.keySet().stream().sorted().toArray(String[]::new);
        sortedNumbers = numbers.keySet().stream()
                .filter(value -> value.bitLength() < Long.SIZE)
                .mapToLong(BigInteger::longValue)
                .sorted()
                .toArray();
        prefilter = new Prefilter(2 * sortedPlain.length + sortedNumbers.length);
        for (String value : sortedPlain) {
            byte[] bytes = value.getBytes(UTF_8);
            prefilter.add(Prefilter.hash(bytes, 0, bytes.length));
            prefilter.add(Prefilter.opening(bytes, 0, bytes.length));
        }
        Arrays.stream(sortedNumbers).forEach(prefilter::add);
    }

    private void add(Identity identity, int number) {
        if (identity.keyed() || identity.format() != IdentityFormat.RAW) {
            hashed.computeIfAbsent(new Form(identity.format(), identity.keyed()), form -> new HashMap<>())
                    .put(identity.value(), number);
            return;
        }
        plain.put(identity.value(), number);
        if (WHOLE_NUMBER.matcher(identity.value()).matches()) {
            numbers.put(new BigInteger(identity.value()), number);
        }
    }

    public boolean isEmail() {
        return email;
    }

    /** Whether some identities are known only by a hash, so that no part of one can be recognised. */
    public boolean hasDigests() {
        return !hashed.isEmpty();
    }

    /** Matches UTF-8 text. Nearly every value is turned away by its first bytes, or else by its hash. */
    public int ofText(byte[] bytes, int offset, int length) {
        if (hashed.isEmpty()) {
            int start = offset;
            int end = offset + length;
            while (email && start < end && (bytes[start] & 0xFF) <= ' ') {
                start++;
            }
            while (email && end > start && (bytes[end - 1] & 0xFF) <= ' ') {
                end--;
            }
            if (isTurnedAway(bytes, start, end) && !mayBeDigest(bytes, start, end)) {
                return NONE;
            }
        }
        return ofText(new String(bytes, offset, length, UTF_8));
    }

    public int ofText(String text) {
        String value = Identity.normalise(email, text);
        Integer found = plain.get(value);
        if (found != null) {
            return found;
        }
        int match = amongHashed(value);
        if (match == NONE && !value.equals(text)) {
            // The sender may have hashed the value as it is stored.
            match = amongHashed(text);
        }
        return match == NONE ? asStoredDigest(value) : match;
    }

    public int ofNumber(long value) {
        return hashed.isEmpty() && !prefilter.mayHold(value) ? NONE : ofNumber(BigInteger.valueOf(value));
    }

    public int ofNumber(BigInteger value) {
        Integer found = numbers.get(value);
        return found != null ? found : amongHashed(value.toString());
    }

    /** Whether an integer column with these bounds can hold a match. */
    public boolean mayLieBetween(long lower, long upper) {
        int at = Arrays.binarySearch(sortedNumbers, lower);
        int next = at >= 0 ? at : -at - 1;
        return !hashed.isEmpty() || (next < sortedNumbers.length && sortedNumbers[next] <= upper);
    }

    /** Whether a bound is a wanted value, or could be one cut short, with its last character raised or not. */
    public boolean mayBeCutFrom(String bound) {
        if (ofText(bound) != NONE) {
            return true;
        }
        String value = Identity.normalise(email, bound);
        if (value.length() < SHORTEST_TELLING_BOUND) {
            return false;
        }
        String stem = value.substring(0, value.offsetByCodePoints(value.length(), -1));
        int at = Arrays.binarySearch(sortedPlain, stem);
        int next = at >= 0 ? at : -at - 1;
        return next < sortedPlain.length && sortedPlain[next].startsWith(stem);
    }

    private boolean isTurnedAway(byte[] bytes, int start, int end) {
        int opening = Prefilter.opening(bytes, start, end);
        if (opening >= 0 && !prefilter.mayHold(opening)) {
            return true;
        }
        long hash = Prefilter.hash(bytes, start, end);
        return hash >= 0 && !prefilter.mayHold(hash);
    }

    private int amongHashed(String value) {
        for (Map.Entry<Form, Map<String, Integer>> form : hashed.entrySet()) {
            int match = lookUp(form.getKey(), form.getKey().format().apply(value));
            if (match != NONE) {
                return match;
            }
        }
        return NONE;
    }

    /** A column can hold digests in place of the identifiers. */
    private int asStoredDigest(String value) {
        IdentityFormat format = IdentityFormat.resembledBy(value);
        if (format == IdentityFormat.RAW) {
            return NONE;
        }
        String digest = value.toLowerCase(Locale.ROOT);
        int match = Math.max(lookUp(new Form(format, false), digest), lookUp(new Form(format, true), digest));
        return match != NONE
                ? match
                : digestsOfPlain.computeIfAbsent(format, this::digestPlain).getOrDefault(digest, NONE);
    }

    private int lookUp(Form form, String value) {
        Map<String, Integer> wanted = hashed.get(form);
        return wanted == null ? NONE : wanted.getOrDefault(form.keyed() ? keyedHash.apply(value) : value, NONE);
    }

    private Map<String, Integer> digestPlain(IdentityFormat format) {
        Map<String, Integer> digests = new HashMap<>();
        plain.forEach((value, number) -> digests.put(format.apply(value), number));
        return digests;
    }

    private static boolean mayBeDigest(byte[] bytes, int start, int end) {
        if (IdentityFormat.ofLength(end - start) == IdentityFormat.RAW) {
            return false;
        }
        int at = start;
        while (at < end && HexFormat.isHexDigit(bytes[at])) {
            at++;
        }
        return at == end;
    }
}
