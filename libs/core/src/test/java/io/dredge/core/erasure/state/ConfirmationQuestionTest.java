package io.dredge.core.erasure.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConfirmationQuestionTest {
    @Test
    void doubtsBeyondTheFirstHundredAreCountedAndARareCauseIsStillShown() {
        List<ErasureDoubt> doubts = IntStream.range(0, 151)
                .mapToObj(at -> new ErasureDoubt("key" + at, at < 150 ? "common" : "rare", 0, "Doubt " + at))
                .toList();

        assertThat(new ConfirmationQuestion(doubts, List.of()).sentences())
                .hasSize(102)
                .endsWith("Doubt 100 (49 more identities raise this doubt in that table)", "Doubt 150");
    }
}
