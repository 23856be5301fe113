package io.dredge.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.error.DredgeException;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapGuardTest {
    private static final long HEAP = Runtime.getRuntime().maxMemory();
    private static final int ENTRY_BYTES = 1_000;

    @ParameterizedTest
    @ValueSource(strings = {"G1", "Serial"})
    void aJobIsStoppedBeforeTheHeapIsFullAndIsBlamedOnlyForWhatItHeld(String collector)
            throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:+Use" + collector + "GC",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        HeapGuardTest.class.getName())
                .start();

        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(output.lines())
                .containsExactly(
                        "keeps everything: too_large",
                        "keeps everything, on other threads: too_large",
                        "keeps a quarter of the heap: done",
                        "keeps a quarter of a crowded heap: unavailable",
                        "keeps a quarter beside spare memory: done",
                        "keeps a tenth beside a budget of half: done",
                        "keeps everything beside a budget: unavailable");
        assertThat(process.waitFor()).isZero();
    }

    public static void main(String[] arguments) {
        report("keeps everything", () -> read(2 * HEAP, 2 * HEAP));
        report(
                "keeps everything, on other threads",
                () -> ParallelCalls.forEach(List.of(1), any -> read(2 * HEAP, 2 * HEAP)));
        report("keeps a quarter of the heap", () -> read(2 * HEAP, HEAP / 4));
        Deque<byte[]> others = read(HEAP / 100 * 62, HEAP);
        report("keeps a quarter of a crowded heap", () -> read(2 * HEAP, HEAP / 4));
        others.clear();

        SoftReference<Deque<byte[]>> spare = new SoftReference<>(read(HEAP / 100 * 62, HEAP));
        HeapGuard.addSpares(spare::clear);
        report("keeps a quarter beside spare memory", () -> read(2 * HEAP, HEAP / 4));

        HeapGuard.addBudget(() -> (long) others.size() * ENTRY_BYTES);
        others.addAll(read(HEAP / 2, HEAP));
        report("keeps a tenth beside a budget of half", () -> read(2 * HEAP, HEAP / 10));
        others.clear();
        others.addAll(read(HEAP / 5, HEAP));
        report("keeps everything beside a budget", () -> read(2 * HEAP, 2 * HEAP));
    }

    private static void report(String name, Runnable job) {
        String outcome;
        try {
            outcome = HeapGuard.run(() -> {
                job.run();
                return "done";
            });
        } catch (DredgeException e) {
            outcome = e.code().code();
        }
        System.out.println(name + ": " + outcome);
    }

    private static Deque<byte[]> read(long bytes, long keptBytes) {
        Deque<byte[]> kept = new ArrayDeque<>();
        for (long read = 0; read < bytes; read += ENTRY_BYTES) {
            HeapGuard.check();
            kept.add(new byte[ENTRY_BYTES]);
            if (read > keptBytes) {
                kept.remove();
            }
        }
        return kept;
    }
}
