package io.dredge.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import io.dredge.storage.ScriptedS3.Answer;
import io.dredge.storage.ScriptedS3.Request;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PrefetchingStorageTest {
    private static final String CONTENT = "0123456789";
    private static final long SIZE = CONTENT.length();
    private static final String FIRST = "s3://lake/first";
    private static final String SECOND = "s3://lake/second";

    @AutoClose
    private final ScriptedS3 s3 = new ScriptedS3();

    @AutoClose
    private final PrefetchingStorage view = new PrefetchingStorage(s3.answering(PrefetchingStorageTest::range), SIZE);

    @Test
    void everyRangeOfAFileCostsOneRequestTogether() {
        view.prefetch(Map.of(FIRST, SIZE));

        for (int from = 0; from < SIZE; from++) {
            for (int to = from; to <= SIZE; to++) {
                assertThat(read(FIRST, from, to)).isEqualTo(CONTENT.substring(from, to));
            }
        }
        assertThat(s3.requests()).hasSize(1);
        assertThatThrownBy(() -> read(FIRST, 5, 11)).isInstanceOf(DredgeException.class);
    }

    @Test
    void aFileWithoutRoomIsReadByRangesUntilClosingMakesRoom() {
        view.prefetch(Map.of(FIRST, SIZE));
        view.prefetch(Map.of(SECOND, SIZE));
        assertThat(read(SECOND, 2, 4)).isEqualTo("23");
        view.close();
        view.prefetch(Map.of(SECOND, SIZE));

        assertThat(read(SECOND, 4, 6) + read(FIRST, 6, 8)).isEqualTo("4567");
        assertThat(s3.requests())
                .map(request -> request.path() + " " + request.headers().getFirst("Range"))
                .containsExactly(
                        "/lake/first bytes=0-9",
                        "/lake/second bytes=2-3",
                        "/lake/second bytes=0-9",
                        "/lake/first bytes=6-7");
    }

    private String read(String location, int from, int to) {
        byte[] bytes = new byte[to - from];
        view.read(location, from, bytes, 0, bytes.length);
        return new String(bytes, UTF_8);
    }

    private static Answer range(Request request) {
        String[] ends = request.headers().getFirst("Range").split("[=-]", -1);
        int from = Integer.parseInt(ends[1]);
        String body = CONTENT.substring(from, Math.min(CONTENT.length(), Integer.parseInt(ends[2]) + 1));
        String range = "bytes " + from + "-" + (from + body.length() - 1) + "/" + SIZE;
        return new Answer(206, Map.of("Content-Range", range), body, body.length());
    }
}
