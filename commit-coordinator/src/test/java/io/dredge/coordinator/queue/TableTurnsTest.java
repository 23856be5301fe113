package io.dredge.coordinator.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.store.table.TableTurns;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** The rules of turns, on a clock that the test moves. */
class TableTurnsTest {
    private static final long FIRST_PATIENCE = 10_000;
    private static final long LENGTH = 12_000;
    private static final TableTurns FREE = new TableTurns(null, null, List.of(), 0, 0);

    @Property(seed = "4", tries = 200)
    void aSteadyWriterIsNeverOvertakenAndTheRewriteFollowsItsNextCommit(
            @ForAll @Size(min = 2, max = 12) List<@LongRange(min = 3_000, max = 8_900) Long> statements) {
        long now = 0;
        TableTurns turns = ended(FREE, "etl", now);
        for (long length : statements) {
            for (long end = now + length; now < end; now += 100) {
                turns = asked(turns, now);
                assertThat(turns.isHeldFor("rewrite")).isFalse();
            }
            turns = ended(turns, "etl", now);
            assertThat(turns.isHeldFor("rewrite")).isTrue();
            turns = turns.released("rewrite");
        }
    }

    @Test
    void theWaitForAWriterThatHasStoppedFollowsItsRhythm() {
        TableTurns slow = ended(ended(FREE, "etl", 0), "etl", 30_000);
        TableTurns quick = ended(ended(FREE, "etl", 0), "etl", 500);

        assertThat(asked(slow, 30_000 + 89_000).isHeldFor("rewrite")).isFalse();
        assertThat(asked(slow, 30_000 + 91_000).isHeldFor("rewrite")).isTrue();
        assertThat(asked(quick, 500 + 8_000).isHeldFor("rewrite")).isTrue();
    }

    @Test
    void aWriterThatRestsBetweenStatementsLeavesItsRestToMaintenance() {
        TableTurns turns = ended(ended(FREE, "etl", 0).scanned("etl", 60_000), "etl", 62_000);

        assertThat(asked(turns, 70_000).isHeldFor("rewrite")).isTrue();
        assertThat(asked(turns.scanned("etl", 69_000), 70_000).isHeldFor("rewrite"))
                .isFalse();
    }

    @Test
    void aRequestThatIsNotRepeatedLapses() {
        TableTurns turns = asked(ended(FREE, "etl", 0), 100);

        assertThat(ended(turns, "etl", 5_000).hold()).isNull();
    }

    @Test
    void turnsThatGoUnusedAreSharedByMoreAndMoreWriters() {
        RetryHoldPolicy holdPolicy = new RetryHoldPolicy(Duration.ofSeconds(1));
        int turns = 0;
        for (int vanished = 1_000; vanished > 0; turns++) {
            vanished -= holdPolicy.width();
            assertThat(holdPolicy.give(0)).isEqualTo(1_000);
        }

        assertThat(turns).isLessThan(10);
        holdPolicy.returned(10);
        assertThat(holdPolicy.width()).isOne();
    }

    private static TableTurns ended(TableTurns turns, String writer, long now) {
        return turns.at(now).statementEnded(writer, now, FIRST_PATIENCE, LENGTH);
    }

    private static TableTurns asked(TableTurns turns, long now) {
        return turns.at(now).asked("rewrite", true, now, LENGTH);
    }
}
