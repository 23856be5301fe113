package io.dredge.api.console;

import io.dredge.store.health.StoredHealthReader.Sample;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * The score over time, as steps in a box 1,000 wide and 100 high.
 *
 * @param path in SVG's notation
 */
public record ScoreChart(Instant from, String path) {
    private static final int WIDTH = 1_000;

    static ScoreChart of(List<Sample> newestFirst, int score, Instant now) {
        Instant from = newestFirst.isEmpty()
                ? now
                : newestFirst.get(newestFirst.size() - 1).at();
        long span = Math.max(1, Duration.between(from, now).toMillis());
        StringBuilder path = new StringBuilder("M" + WIDTH + " " + (100 - score));
        for (Sample sample : newestFirst) {
            path.append("V").append(100 - sample.score());
            path.append("H").append(Duration.between(from, sample.at()).toMillis() * WIDTH / span);
        }
        return new ScoreChart(from, path + "H0");
    }
}
