package io.dredge.core.cleanup;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares the ways in which engines spell one file's location. Nothing is ever percent-decoded. */
public final class Locations {
    private static final String S3 = "s3://";
    private static final String LOCAL = "file://";
    private static final Pattern S3_ALIAS = Pattern.compile("(?i)s3[an]?://");
    private static final Pattern LOCAL_ALIAS = Pattern.compile("(?i)(?:file://localhost|file://|file:(?!//))?(?=/)");
    private static final Pattern ORIGIN = Pattern.compile("[^:/]+:(?://[^/]*)?");

    private Locations() {}

    /**
     * One spelling for each file: {@code s3://bucket/key} with the key untouched, or {@code file:///path} with the
     * path normalised as the operating system would. Any other location stays as it is.
     */
    public static String canonical(String location) {
        // These cases run once for every file of a table, so they avoid the patterns.
        if (location.startsWith(S3)) {
            return location;
        }
        if (location.startsWith("file:///")) {
            return isNormal(location, LOCAL.length()) ? location : local(location.substring(LOCAL.length()));
        }
        if (location.startsWith("file:/") && !location.startsWith("file://")) {
            return local(location.substring("file:".length()));
        }
        Matcher s3 = S3_ALIAS.matcher(location);
        if (s3.lookingAt()) {
            return S3 + location.substring(s3.end());
        }
        Matcher local = LOCAL_ALIAS.matcher(location);
        return local.lookingAt() ? local(location.substring(local.end())) : location;
    }

    public static boolean isLocal(String canonical) {
        return canonical.startsWith(LOCAL);
    }

    /** The location without its scheme and its bucket or host. */
    public static String path(String location) {
        Matcher origin = ORIGIN.matcher(location);
        return origin.lookingAt() ? location.substring(origin.end()) : location;
    }

    public static String name(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    public static String parent(String location) {
        return location.substring(0, Math.max(0, location.lastIndexOf('/')));
    }

    /** Where Hadoop would keep a file's hidden checksum, unless the file is not local. */
    public static Optional<String> checksum(String location) {
        return isLocal(canonical(location))
                ? Optional.of(parent(location) + "/." + name(location) + ".crc")
                : Optional.empty();
    }

    private static boolean isNormal(String location, int from) {
        return location.indexOf("//", from) < 0 && location.indexOf("/.", from) < 0;
    }

    private static String local(String path) {
        if (isNormal(path, 0)) {
            return LOCAL + path;
        }
        Deque<String> names = new ArrayDeque<>();
        for (String name : path.split("/", -1)) {
            if (name.equals("..")) {
                names.pollLast();
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        return LOCAL + "/" + String.join("/", names);
    }
}
