package io.dredge.core.erasure;

import java.text.Normalizer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** When two texts are the same identifier of one type: when they have the same normal form. */
record MatchingRule(Kind kind, PhoneNumbers phones) {
    /** Raise it whenever a stored value is looked up under other keys than before, so that filters are built again. */
    static final int VERSION = 1;

    private static final Pattern EMAIL_TYPE = Pattern.compile("(.*[_-])?e[_-]?mail([_-]?address)?");
    private static final Pattern PHONE_TYPE = Pattern.compile("(.*[_-])?phone([_-]?number)?");
    private static final Pattern UUID_FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    enum Kind {
        EMAIL,
        PHONE,
        OTHER;

        static Kind of(String type) {
            if (type.contains("mail") && EMAIL_TYPE.matcher(type).matches()) {
                return EMAIL;
            }
            return type.contains("phone") && PHONE_TYPE.matcher(type).matches() ? PHONE : OTHER;
        }
    }

    static MatchingRule of(String type, PhoneNumbers phones) {
        return new MatchingRule(Kind.of(type), phones);
    }

    /** It is the same for two rules only if they look values up under the same keys. */
    String describe() {
        return VERSION + " " + kind + (kind == Kind.PHONE ? " " + phones.region() : "");
    }

    /** Plain ASCII text in normal form is given back as it is, with nothing allocated. */
    String normalise(String text) {
        String value = composed(Identity.strip(text));
        return switch (kind) {
            case EMAIL ->
                composed(EmailAddresses.withUnicodeDomain(
                        EmailAddresses.unwrap(value).toLowerCase(Locale.ROOT)));
            case PHONE -> phones.normalise(NumericIdentifiers.withoutFraction(value));
            case OTHER -> isUuid(value) ? value.toLowerCase(Locale.ROOT) : NumericIdentifiers.withoutFraction(value);
        };
    }

    /** Whether the normal form is the only spelling, as it is for nearly every stored value. */
    boolean hasOneSpelling(String text, String normal) {
        return kind != Kind.PHONE && normal.equals(text) && isAscii(normal);
    }

    /**
     * What someone may have taken a digest of: the normal form, the text as it is, and the steps between them. The
     * hashes that earlier releases left for the watch are of these too, so none may ever be taken away.
     */
    Set<String> spellings(String text, String normal) {
        if (hasOneSpelling(text, normal)) {
            return Set.of(normal);
        }
        String stripped = Identity.strip(text);
        Set<String> spellings = new LinkedHashSet<>(List.of(normal, text, stripped));
        spellings.add(Normalizer.normalize(normal, Normalizer.Form.NFD));
        if (kind == Kind.EMAIL) {
            String address = EmailAddresses.unwrap(stripped);
            spellings.addAll(List.of(address, address.toLowerCase(Locale.ROOT), stripped.toLowerCase(Locale.ROOT)));
        } else if (kind == Kind.PHONE && normal.startsWith("+")) {
            spellings.add(normal.substring(1));
        }
        return spellings;
    }

    static boolean isAscii(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) >= 0x80) {
                return false;
            }
        }
        return true;
    }

    /** NFC and not NFKC, which takes different characters, such as 2 and a raised 2, for the same. */
    private static String composed(String text) {
        return isAscii(text) ? text : Normalizer.normalize(text, Normalizer.Form.NFC);
    }

    private static boolean isUuid(String value) {
        return value.length() == 36 && UUID_FORM.matcher(value).matches();
    }
}
