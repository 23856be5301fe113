package io.dredge.tables.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** Finds text in a file's bytes or in any gzip stream among them, which is how Hudi compresses pages and blocks. */
public final class RawText {
    private RawText() {}

    public static boolean holds(byte[] content, String text) {
        return new String(content, UTF_8).contains(text)
                || IntStream.range(0, content.length - 1)
                        .filter(at -> content[at] == 0x1f && content[at + 1] == (byte) 0x8b)
                        .anyMatch(at -> inflated(content, at).contains(text));
    }

    private static String inflated(byte[] content, int at) {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        try (InputStream stream = new GZIPInputStream(new ByteArrayInputStream(content, at, content.length - at))) {
            stream.transferTo(plain);
            return plain.toString(UTF_8);
        } catch (IOException notAllGzip) {
            return plain.toString(UTF_8);
        }
    }
}
