package io.dredge.core.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.refs.Ref;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NextExpiryTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final Random random = new Random(1);

    @Test
    void expiryHasWorkWhenItIsNextDueAndNoneASecondEarlier() {
        int later = 0;
        for (int round = 0; round < 500; round++) {
            VersionGraph history = history(1 + random.nextInt(12));
            ExpiryOptions options = new ExpiryOptions(age(), 1 + random.nextInt(3), age(), false);
            Instant now = START.plus(age());

            Instant due = ExpiryPlanner.nextDue(history, options, now).orElseThrow();

            assertThat(ExpiryPlanner.plan(history, options, due).removesNothing())
                    .isFalse();
            if (due.isAfter(now)) {
                later++;
                assertThat(ExpiryPlanner.plan(history, options, due.minusSeconds(1))
                                .removesNothing())
                        .isTrue();
            }
        }
        assertThat(later).isGreaterThan(100);
    }

    /** Its tag ages out, so expiry is due sooner or later. */
    private VersionGraph history(int size) {
        List<VersionGraph.Version> versions = IntStream.range(0, size)
                .mapToObj(number -> new VersionGraph.Version(
                        "" + number,
                        "" + (number - 1),
                        START.plus(age()),
                        random.nextBoolean() ? Set.of("writer" + random.nextInt(3)) : Set.of()))
                .toList();
        return new VersionGraph(
                versions,
                List.of(
                        Ref.branch("main", "" + (size - 1)),
                        new Ref("b", Ref.Type.BRANCH, "" + random.nextInt(size), null, age(), 1),
                        new Ref("t", Ref.Type.TAG, "" + random.nextInt(size), age().multipliedBy(3), null, null)));
    }

    private Duration age() {
        return Duration.ofMillis(random.nextInt(100_000));
    }
}
