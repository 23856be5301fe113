package io.dredge.core.erasure;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One identifier of a person, in its normal form. No message about it ever quotes its value.
 *
 * @param keyed the value is Dredge's keyed hash of the identifier, which is all that a completed request leaves
 */
public record Identity(String type, String value, IdentityFormat format, boolean keyed) {
    public static final int LONGEST_VALUE = 1024;

    private static final Pattern TYPE = Pattern.compile("[a-z][a-z0-9_-]{0,63}");
    private static final Pattern EMAIL_TYPE = Pattern.compile("(.*[_-])?e[_-]?mail([_-]?address)?");
    private static final Pattern UUID_FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern ADDRESS = Pattern.compile("(\"[^\"]+\"|[^@\\s<>,;:]+)@[^@\\s<>,;:]+");

    /** Checks and normalises what a user sent. */
    public static Identity parse(@Nullable String type, @Nullable String value, @Nullable String format) {
        String name = typeName(type);
        String text = strip(value == null ? "" : value);
        if (text.isEmpty()) {
            throw invalid("the value is blank");
        }
        if (text.length() > LONGEST_VALUE) {
            throw invalid("the value is longer than " + LONGEST_VALUE + " characters");
        }
        if (text.chars().anyMatch(Character::isISOControl)) {
            throw invalid("the value holds a line break or another control character");
        }
        IdentityFormat written = formatNamed(format);
        if (written != IdentityFormat.RAW) {
            return digest(name, text.toLowerCase(Locale.ROOT), written);
        }
        if (isEmail(name) && !ADDRESS.matcher(text).matches()) {
            // It would match nobody, and the request would complete with the person still there.
            throw invalid("the value is not one bare e-mail address; for a digest, give its format");
        }
        return found(name, text);
    }

    /** An identifier as a table holds it. */
    public static Identity found(String type, String value) {
        return new Identity(type, normalise(isEmail(type), value), IdentityFormat.RAW, false);
    }

    public static String typeName(@Nullable String type) {
        String name = strip(type == null ? "" : type).toLowerCase(Locale.ROOT);
        if (!TYPE.matcher(name).matches()) {
            throw invalid("a type is a letter and up to 63 more letters, digits, '_' or '-', as in customer_id");
        }
        return name;
    }

    /** Types such as {@code email} and {@code billing_email} match whatever their case and surrounding spaces. */
    public static boolean isEmail(String type) {
        return EMAIL_TYPE.matcher(type).matches();
    }

    /** What is kept of this identity once its request has completed. */
    public Identity toKeyed(UnaryOperator<String> keyedHash) {
        if (format == IdentityFormat.RAW && !keyed) {
            // By way of its digest, it is recognised in a column of digests too.
            return new Identity(type, IdentityFormat.SHA256.apply(value), IdentityFormat.SHA256, false)
                    .toKeyed(keyedHash);
        }
        return keyed ? this : new Identity(type, keyedHash.apply(value), format, true);
    }

    @Override
    public String toString() {
        return "Identity[" + type + "]";
    }

    static String normalise(boolean email, String value) {
        if (email) {
            return strip(value).toLowerCase(Locale.ROOT);
        }
        return isUuid(value) ? value.toLowerCase(Locale.ROOT) : value;
    }

    /** Also removes the no-break and zero-width spaces that come with text copied from a page. */
    public static String strip(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (end > start && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isUuid(String value) {
        return value.length() == 36 && UUID_FORM.matcher(value).matches();
    }

    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0x200B || c == 0xFEFF;
    }

    private static Identity digest(String type, String digits, IdentityFormat format) {
        if (IdentityFormat.resembledBy(digits) != format) {
            throw invalid("a digest of this format has " + format.digits() + " hexadecimal digits");
        }
        if (digits.equals(format.apply(""))) {
            throw invalid("the value is the digest of a blank");
        }
        return new Identity(type, digits, format, false);
    }

    private static IdentityFormat formatNamed(@Nullable String format) {
        String name = strip(format == null ? "" : format).replace("-", "").toUpperCase(Locale.ROOT);
        try {
            return name.isEmpty() ? IdentityFormat.RAW : IdentityFormat.valueOf(name);
        } catch (IllegalArgumentException e) {
            throw invalid("the format is none of raw, md5, sha1 and sha256");
        }
    }

    private static DredgeException invalid(String reason) {
        return new DredgeException(ErrorCode.INVALID_IDENTITY, reason);
    }
}
