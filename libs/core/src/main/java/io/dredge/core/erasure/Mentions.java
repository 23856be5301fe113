package io.dredge.core.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds identifiers in paths and free text, where a bare number could mean anything. */
public final class Mentions {
    private static final Pattern ADDRESS = Pattern.compile("(?<![^\\s\\p{Cntrl}\"<>(),;:=/\\\\\\[\\]{}|])"
            + "[^\\s\\p{Cntrl}\"<>(),;:=/\\\\\\[\\]{}|@]{1,256}+@[\\p{L}\\p{N}.-]{1,255}+");
    private static final Pattern WORD = Pattern.compile("[^\\s\"',;:=|\\[\\]{}()]++");
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
    private static final Pattern TELLING =
            Pattern.compile("(?<==)[^/\\s]++(?=/)|(?<![^/\\s])[^/\\s]*?(?:@|%40)[^/\\s]*+");

    private final Collection<IdentityMatcher> all;
    private final List<IdentityMatcher> addresses;
    private final Map<String, IdentityMatcher> partitions;

    /** @param partitions the matcher of each partition field that holds identifiers, by the name in its folders */
    public Mentions(Search search, Map<String, IdentityMatcher> partitions) {
        all = search.matchers().values().stream().distinct().toList();
        addresses = all.stream().filter(IdentityMatcher::isEmail).toList();
        this.partitions = Map.copyOf(partitions);
    }

    /** A message without what could be an identifier in the paths that it names. */
    public static String mask(String message) {
        return TELLING.matcher(message).replaceAll("***");
    }

    /** Whether a path, or text that quotes paths or conditions, has a wanted address or partition value. */
    public boolean in(String text) {
        if (!addresses.isEmpty() && (text.indexOf('@') >= 0 || text.contains("%40")) && hasAddress(unescape(text))) {
            return true;
        }
        if (partitions.isEmpty()) {
            return false;
        }
        for (String name : text.split("/", -1)) {
            int equals = name.indexOf('=');
            IdentityMatcher matcher = equals < 0 ? null : partitions.get(unescape(name.substring(0, equals)));
            String value = name.substring(equals + 1);
            // Iceberg writes a space as a plus sign, and Hive's layout leaves plus signs as they are.
            if (matcher != null
                    && (isWanted(matcher, unescape(value)) || isWanted(matcher, unescape(value.replace('+', ' '))))) {
                return true;
            }
        }
        return false;
    }

    /** Whether text that may be an export of rows has any wanted identifier as a word of its own. */
    public boolean inExport(String text) {
        return in(text)
                || WORD.matcher(text)
                        .results()
                        .anyMatch(word -> all.stream().anyMatch(matcher -> isWanted(matcher, word.group())));
    }

    private boolean hasAddress(String text) {
        return ADDRESS.matcher(text).results().map(MatchResult::group).anyMatch(found -> {
            String unquoted = found.replaceFirst("^['`]+", "").replaceFirst("[.-]+$", "");
            return addresses.stream().anyMatch(matcher -> isWanted(matcher, unquoted));
        });
    }

    private static boolean isWanted(IdentityMatcher matcher, String value) {
        return matcher.ofText(value) != IdentityMatcher.NONE;
    }

    private static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPES.matcher(text)
                        .replaceAll(escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
    }
}
