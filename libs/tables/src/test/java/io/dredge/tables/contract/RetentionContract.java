package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.ErrorCode;
import io.dredge.core.retention.Retainable;
import java.time.Instant;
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
    default void retentionThatLandsAndThenFailsCanBeRepeated() {
        table().append(people(10, 20));

        failAfterCommit(failing -> failing.dropBefore("seen", CUTOFF, false));

        assertThat(dredge().dropBefore("seen", CUTOFF, false)).isZero();
        assertThat(table().rows()).isEqualTo(people(14, 20));
    }
}
