package io.dredge.delta.actions;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.cleanup.Locations;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The log names files by URI, so a folder name that is already escaped is escaped once more there. */
public final class LogPaths {
    private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/");
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

    private LogPaths() {}

    public static boolean isAbsolute(String path) {
        return path.startsWith("/")
                || (path.indexOf(':') > 0 && SCHEME.matcher(path).lookingAt());
    }

    /** The canonical location of a file that the log of the table at {@code root} names. */
    public static String resolve(String root, String path) {
        String plain = decode(path);
        String location;
        if (plain.startsWith("/")) {
            location = root.substring(0, root.length() - Locations.path(root).length()) + plain;
        } else {
            location = isAbsolute(path) ? plain : root + "/" + plain;
        }
        return Locations.canonical(Locations.isLocal(location) ? location : normalised(location));
    }

    /** Undoes the escapes of a URI. A plus sign is itself. */
    public static String decode(String path) {
        return path.indexOf('%') < 0
                ? path
                : ESCAPES.matcher(path)
                        .replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), UTF_8)));
    }

    /** Equal for the spellings that Spark takes for one file when it replays the log, and for no others. */
    static String comparable(String path) {
        String cased = path.indexOf('%') < 0
                ? path
                : ESCAPES.matcher(path).replaceAll(run -> run.group().toUpperCase(Locale.ROOT));
        return isAbsolute(cased) ? Locations.canonical(cased) : cased;
    }

    /** Readers go through Hadoop's paths, which drop doubled slashes and dots on S3 too. */
    private static String normalised(String location) {
        String path = Locations.path(location);
        return path.contains("//") || path.contains("/.")
                ? location.substring(0, location.length() - path.length())
                        + Locations.path(Locations.canonical("file://" + path))
                : location;
    }
}
