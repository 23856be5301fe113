package io.dredge.core.erasure;

import com.google.i18n.phonenumbers.NumberParseException;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import com.google.i18n.phonenumbers.PhoneNumberUtil.Leniency;
import com.google.i18n.phonenumbers.PhoneNumberUtil.PhoneNumberFormat;
import com.google.i18n.phonenumbers.PhoneNumberUtil.ValidationResult;
import com.google.i18n.phonenumbers.Phonenumber.PhoneNumber;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads telephone numbers. Their normal form is E.164, followed by the extension if there is one, since the people behind
 * one switchboard differ only in that.
 */
public final class PhoneNumbers {
    private static final String UNKNOWN = "ZZ";

    public static final PhoneNumbers NO_REGION = new PhoneNumbers(UNKNOWN);

    static final String EXTENSION = ";ext=";

    /** The library alone would also take letters for digits, and drop a second number without a word. */
    private static final Pattern ONE_NUMBER = Pattern.compile(
            "(?i)(?:tel:|')?[(\\s]*+[+\uff0b]?[\\p{Nd}\\p{Z}\\p{Pd}()./]++(?:(?:;ext=|,? ?ext\\.?|x|#) ?\\d{1,9})?");

    private static final Pattern DIRECTION_MARKS = Pattern.compile("\\p{Cf}");

    private final String region;

    private PhoneNumbers(String region) {
        this.region = region;
    }

    /** @param region the two letters of the country whose numbers are written without a country code, if any */
    public static PhoneNumbers of(@Nullable String region) {
        if (region == null || region.isBlank()) {
            return NO_REGION;
        }
        String code = region.strip().toUpperCase(Locale.ROOT);
        if (!library().getSupportedRegions().contains(code)) {
            throw new DredgeException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "dredge.erasure.phone-region is '" + region + "': give a country's two letters, such as GB or US");
        }
        return new PhoneNumbers(code);
    }

    String region() {
        return region;
    }

    /** The normal form of a number that a user sent, which must have exactly one meaning. */
    String require(String text) {
        List<String> readings = readings(text);
        if (isCertain(text, readings)) {
            return readings.get(0);
        }
        String reason;
        if (!ONE_NUMBER.matcher(visible(text)).matches()) {
            reason = "the value is not one phone number; for a digest, give its format";
        } else if (hasPlus(text)) {
            reason = "the phone number has an unknown country code, or too few or too many digits for its country";
        } else if (region.equals(UNKNOWN)) {
            reason = "the phone number does not say its country: begin it with + and the country code, or set "
                    + "dredge.erasure.phone-region";
        } else {
            reason = (readings.size() > 1
                            ? "the phone number could be one in " + region + " or begin with another country's code"
                            : "the phone number is not a whole number of " + region)
                    + ": begin it with + and the country code";
        }
        throw new DredgeException(ErrorCode.INVALID_IDENTITY, reason);
    }

    /** The normal form of the text if it has one meaning; else the text itself. */
    String normalise(String text) {
        List<String> readings = readings(text);
        return isCertain(text, readings) ? readings.get(0) : text;
    }

    /** Every number that the whole text could be: one of the region, and one whose plus sign was left out. */
    List<String> readings(String text) {
        String number = visible(text);
        if (!ONE_NUMBER.matcher(number).matches()) {
            return List.of();
        }
        Optional<PhoneNumber> dialled = parse(number, region);
        Optional<PhoneNumber> international = hasPlus(number)
                ? Optional.empty()
                : parse("+" + number.replaceFirst("^\\D*+(?:00)?", ""), UNKNOWN).filter(library()::isValidNumber);
        if (international.isPresent()) {
            dialled = dialled.filter(library()::isValidNumber);
        }
        return Stream.concat(dialled.stream(), international.stream())
                .map(PhoneNumbers::print)
                .distinct()
                .toList();
    }

    /** Whether the text is a number in use in the region, and so is not another country's written without its code. */
    boolean isLocal(String text) {
        return !region.equals(UNKNOWN)
                && parse(visible(text), region).filter(library()::isValidNumber).isPresent();
    }

    /** Every number in running text. */
    List<String> in(String text) {
        List<String> numbers = new ArrayList<>();
        library()
                .findNumbers(text, region, Leniency.POSSIBLE, Long.MAX_VALUE)
                .forEach(found -> numbers.add(print(found.number())));
        return numbers;
    }

    /** The digits that people of its own country write for a number in normal form, with and without their prefix. */
    static List<String> nationalDigits(String normal) {
        return parse(normal, UNKNOWN).stream()
                .flatMap(number -> Stream.of(
                        digits(library().getNationalSignificantNumber(number) + number.getExtension()),
                        digits(library().format(number, PhoneNumberFormat.NATIONAL))))
                .distinct()
                .toList();
    }

    /** The digits under which the text may be known without its country, given the numbers that it could be. */
    static List<String> spellingsWithoutCountry(String text, List<String> readings) {
        List<String> spellings = new ArrayList<>(List.of(digitsWithoutCountry(text)));
        for (String reading : readings) {
            spellings.add(digits(reading));
            spellings.addAll(nationalDigits(reading));
        }
        return spellings;
    }

    /** Without leading zeros, which a numeric column drops. Empty unless the text is one number with no country. */
    static String digitsWithoutCountry(String text) {
        return !hasPlus(text) && ONE_NUMBER.matcher(visible(text)).matches() ? digits(text) : "";
    }

    /** A number without its plus sign is taken at its word only where the region rules out a national number. */
    private boolean isCertain(String text, List<String> readings) {
        return readings.size() == 1 && (hasPlus(text) || !region.equals(UNKNOWN));
    }

    static String digits(String text) {
        return PhoneNumberUtil.normalizeDigitsOnly(text).replaceFirst("^0+", "");
    }

    private static boolean hasPlus(String text) {
        return text.indexOf('+') >= 0 || text.indexOf('\uff0b') >= 0;
    }

    /** Phones put marks of direction around a number that is copied from them. */
    private static String visible(String text) {
        return DIRECTION_MARKS.matcher(text).replaceAll("");
    }

    private static Optional<PhoneNumber> parse(String text, String region) {
        try {
            return Optional.of(library().parse(text, region))
                    .filter(number -> library().isPossibleNumberWithReason(number) == ValidationResult.IS_POSSIBLE);
        } catch (NumberParseException notANumber) {
            return Optional.empty();
        }
    }

    private static String print(PhoneNumber number) {
        return library().format(number, PhoneNumberFormat.E164)
                + (number.hasExtension() ? EXTENSION + number.getExtension() : "");
    }

    private static PhoneNumberUtil library() {
        return PhoneNumberUtil.getInstance();
    }
}
