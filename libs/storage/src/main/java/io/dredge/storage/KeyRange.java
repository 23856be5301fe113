package io.dredge.storage;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that sort after one text and up to another. Both are {@linkplain #canBound fit to be bounds}.
 *
 * @param end included; null if the range goes on to the last key
 */
record KeyRange(String after, @Nullable String end) {
    /** Sorts after the other printable characters of ASCII. */
    private static final char HIGH = '~';

    /** S3 sorts by UTF-8 and Java by UTF-16. They agree on how any key compares with such a text. */
    static boolean canBound(String key) {
        return key.chars().allMatch(character -> character < Character.MIN_SURROGATE);
    }

    boolean contains(String key) {
        return key.compareTo(after) > 0 && !endsBefore(key);
    }

    boolean endsBefore(String key) {
        return end != null && key.compareTo(end) > 0;
    }

    /**
     * What all its keys begin with. A request for this prefix returns few keys beyond the range's end. It does not end
     * in the dot of a hidden file's name, which MinIO refuses as the path of a directory.
     */
    String prefix() {
        return end == null ? "" : after.substring(0, mismatch(after, end)).replaceFirst("[.\\s]+$", "");
    }

    /**
     * Divides the range into ranges that follow each other without a gap. It cuts at the first character in which
     * {@link #after}, which is a stored key, differs from an earlier key: names are known to vary there.
     *
     * @param wholePage whether a page of keys lies between the two, and not just the end of a range
     */
    List<KeyRange> split(String earlier, boolean wholePage) {
        int at = mismatch(earlier, after);
        String shared = after.substring(0, at);
        List<String> cuts = new ArrayList<>();
        if (at < after.length() && at < earlier.length()) {
            char reached = after.charAt(at);
            int step = wholePage ? 2 * Math.abs(reached - earlier.charAt(at)) : 1;
            for (int next = reached + step - 1; next < lastOfClass(reached); next += step) {
                cuts.add(shared + (char) next + HIGH);
            }
            if (Character.isDigit(reached)) {
                // In a hexadecimal name, letters follow.
                cuts.add(shared + '9' + HIGH);
            }
        }
        cuts.add(shared + HIGH);
        List<KeyRange> parts = new ArrayList<>();
        String from = after;
        for (String cut : cuts) {
            if (cut.compareTo(from) > 0 && (end == null || cut.compareTo(end) < 0)) {
                parts.add(new KeyRange(from, cut));
                from = cut;
            }
        }
        parts.add(new KeyRange(from, end));
        return parts;
    }

    /** Decimal and hexadecimal digits count up. Other characters belong to words, which seldom do. */
    private static char lastOfClass(char character) {
        if (character >= '0' && character <= '9') {
            return '9';
        }
        return character >= 'a' && character <= 'f' ? 'f' : character;
    }

    private static int mismatch(String first, String second) {
        int most = Math.min(first.length(), second.length());
        int at = 0;
        while (at < most && first.charAt(at) == second.charAt(at)) {
            at++;
        }
        return at;
    }
}
