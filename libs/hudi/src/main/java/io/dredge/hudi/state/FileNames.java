package io.dredge.hudi.state;

import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the names of base and log files. */
public final class FileNames {
    private static final Pattern BASE =
            Pattern.compile("[^._][^_]*_(\\d+-\\d+-\\d+)_(\\d{14,20})\\.(?:parquet|orc|hfile|lance)");
    private static final Pattern LOG =
            Pattern.compile("\\.[^_]+_(\\d{14,20})\\.log\\.\\d+(?:_\\d+-\\d+-\\d+)?(?:\\.cdc)?");

    /** A bucket's number takes the place of the first eight characters of a file id. */
    private static final Pattern BUCKET = Pattern.compile("(000\\d{5})-.*");

    private FileNames() {}

    public static String base(String fileId, String token, String instant) {
        return fileId + "_" + token + "_" + instant + ".parquet";
    }

    public static boolean isLog(String name) {
        return LOG.matcher(name).matches();
    }

    /** The number of a file group's bucket, on a table that has them. */
    public static Optional<String> bucket(String fileId) {
        return Optional.of(BUCKET.matcher(fileId)).filter(Matcher::matches).map(found -> found.group(1));
    }

    /** An id for a new file group that takes the place of this one, in the same bucket. */
    public static String successor(String fileId) {
        String fresh = UUID.randomUUID() + "-0";
        return bucket(fileId)
                .map(number -> number + fresh.substring(number.length()))
                .orElse(fresh);
    }

    /** Empty unless it names a base or a log file. Up to table version 6, a log file bears the instant of its slice. */
    public static Optional<String> instant(String name) {
        Matcher base = BASE.matcher(name);
        if (base.matches()) {
            return Optional.of(base.group(2));
        }
        Matcher log = LOG.matcher(name);
        return log.matches() ? Optional.of(log.group(1)) : Optional.empty();
    }

    public static String token(String baseName) {
        Matcher base = BASE.matcher(baseName);
        return base.matches() ? base.group(1) : "";
    }
}
