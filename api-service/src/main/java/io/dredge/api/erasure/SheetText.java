package io.dredge.api.erasure;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A CSV file's text, however a spreadsheet or an editor saved it.
 *
 * @param guessed it is not Unicode, so any letter outside ASCII may have been read as another
 */
record SheetText(String text, char delimiter, boolean guessed) {
    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final Set<String> WORKBOOKS = Set.of("504b0304", "d0cf11e0");
    private static final String DELIMITERS = ",;\t|";
    private static final Pattern DECLARED_DELIMITER = Pattern.compile("(?i)\"?sep=(.)\"?[ \\t]*(?=[\\r\\n])");
    private static final int SAMPLE = 4_096;
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+\"");

    static SheetText of(byte[] content) {
        if (WORKBOOKS.contains(HexFormat.of().formatHex(content, 0, Math.min(4, content.length)))) {
            throw new DredgeException(ErrorCode.INVALID_CSV, "This is a workbook or an archive: save the sheet as CSV");
        }
        String text;
        boolean guessed = false;
        try {
            text = charset(content)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(content))
                    .toString();
        } catch (CharacterCodingException notUnicode) {
            text = new String(content, Charset.forName("windows-1252"));
            guessed = true;
        }
        if (text.indexOf(0) >= 0) {
            throw new DredgeException(ErrorCode.INVALID_CSV, "The file is not text: save it as CSV in UTF-8");
        }
        text = text.startsWith(String.valueOf(BYTE_ORDER_MARK)) ? text.substring(1) : text;
        Matcher declared = DECLARED_DELIMITER.matcher(text);
        return declared.lookingAt()
                ? new SheetText(
                        text.substring(declared.end()), declared.group(1).charAt(0), guessed)
                : new SheetText(text, delimiter(text), guessed);
    }

    private static Charset charset(byte[] content) {
        if (content.length >= 2 && (content[0] == (byte) 0xFF || content[1] == 0)) {
            return UTF_16LE;
        }
        return content.length >= 2 && (content[0] == (byte) 0xFE || content[0] == 0) ? UTF_16BE : UTF_8;
    }

    private static char delimiter(String text) {
        String sample = QUOTED.matcher(text.substring(0, Math.min(text.length(), SAMPLE)))
                .replaceAll("x");
        char best = ',';
        for (char candidate : DELIMITERS.toCharArray()) {
            best = count(sample, candidate) > count(sample, best) ? candidate : best;
        }
        return best;
    }

    private static long count(String sample, char wanted) {
        return sample.chars().filter(c -> c == wanted).count();
    }
}
