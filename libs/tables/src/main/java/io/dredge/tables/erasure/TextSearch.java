package io.dredge.tables.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.erasure.InspectionVerdict;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.function.Predicate;

/** Searches a file of no known format as text. One that is not text is undecodable, unless it shows someone. */
public final class TextSearch {
    private static final int PIECE = 1 << 16;
    private static final int LONGEST_LINE = 1 << 20;
    private static final char MALFORMED = 0xFFFD;

    private TextSearch() {}

    public static InspectionVerdict judge(InputStream content, Predicate<String> holdsSomeone) throws IOException {
        Reader reader = new BufferedReader(new InputStreamReader(content, UTF_8));
        StringBuilder piece = new StringBuilder();
        boolean text = true;
        for (int next = reader.read(); next >= 0; next = reader.read()) {
            text &= next != MALFORMED && (next >= ' ' || Character.isWhitespace(next));
            piece.append((char) next);
            if (piece.length() >= (next == '\n' || next == ',' ? PIECE : LONGEST_LINE)) {
                if (holdsSomeone.test(piece.toString())) {
                    return InspectionVerdict.HOLDS_SOMEONE;
                }
                piece.setLength(0);
            }
        }
        if (holdsSomeone.test(piece.toString())) {
            return InspectionVerdict.HOLDS_SOMEONE;
        }
        return text ? InspectionVerdict.CLEAN : InspectionVerdict.UNDECODABLE;
    }
}
