package io.dredge.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The times of repeated runs of one thing. */
public final class Timings {
    private final List<Double> seconds = new ArrayList<>();

    public static double secondsOf(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    public void time(Runnable work) {
        seconds.add(secondsOf(work));
    }

    public void add(Duration time) {
        seconds.add(time.toNanos() / 1e9);
    }

    public double first() {
        return seconds.get(0);
    }

    public double best() {
        return percentile(0);
    }

    public double median() {
        return percentile(50);
    }

    public double percentile(double percent) {
        List<Double> sorted = seconds.stream().sorted().toList();
        return sorted.get(Math.max(0, (int) Math.ceil(percent / 100 * sorted.size()) - 1));
    }

    @Override
    public String toString() {
        return seconds.stream()
                .map(time -> String.format(Locale.ROOT, "%.2f", time))
                .toList()
                .toString();
    }
}
