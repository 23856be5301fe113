package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.ErrorCode;
import io.dredge.core.retention.Retainable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

@Covers(Retainable.class)
interface RetentionContract extends ContractFixture {
    /** The files of the first commit lie wholly before it, and those of the second on both sides. */
    Instant CUTOFF = Person.of(14).seen();

    @Test
    default void retentionDropsTheRowsBeforeTheCutoff() {
        fill();
        String deleted = table().delete(Person.of(16));
        assertFails(ErrorCode.INVALID_OPTION, () -> dredge().checkRetention("email"));

        assertThat(dredge().dropBefore("seen", CUTOFF, true)).isEqualTo(14);
        assertThat(table().version()).isEqualTo(deleted);
        assertThat(dredge().dropBefore("seen", CUTOFF, false)).isEqualTo(14);

        assertThat(table().rowsAt(deleted)).isEqualTo(people(0, 20, 16));
        assertRowsAndWritable(people(14, 20, 16));
    }

    @Test
    default void aRowThatAWriterDeletesDuringRetentionStaysDeleted() {
        table().append(people(10, 20));
        Retainable.Limit limit = new Retainable.Limit("seen", CUTOFF);
        List<Retainable.Trimmed> trimmed = dredge().trim(limit);
        table().delete(Person.of(16));

        Retainable.Committed committed = dredge().commitRetention(limit, trimmed);

        assertThat(committed.dropped().rowsInDroppedFiles()
                        + committed.dropped().rowsTrimmed())
                .isEqualTo(4);
        Set<Path> reachable = dredge().reachableFiles();
        assertThat(committed.unused())
                .containsExactlyInAnyOrderElementsOf(trimmed.stream()
                        .flatMap(file -> file.created().stream())
                        .filter(location -> !reachable.contains(ContractFixture.path(location)))
                        .toList());
        assertThat(table().rows()).isEqualTo(people(14, 20, 16));
    }

    @Test
    default void retentionThatLandsAndThenFailsCanBeRepeated() {
        table().append(people(10, 20));

        Retainable.Limit limit = new Retainable.Limit("seen", CUTOFF);
        List<Retainable.Trimmed> trimmed = dredge().trim(limit);

        failAfterCommit(failing -> failing.commitRetention(limit, trimmed));

        assertThat(dredge().commitRetention(limit, trimmed).dropped()).isEqualTo(Retainable.Dropped.NOTHING);

        assertThat(dredge().dropBefore("seen", CUTOFF, false)).isZero();
        assertThat(table().rows()).isEqualTo(people(14, 20));
    }
}
