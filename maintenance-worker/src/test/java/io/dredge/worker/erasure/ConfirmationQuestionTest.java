package io.dredge.worker.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.store.erasure.ErasureDoubt;
import io.dredge.store.erasure.TableProgress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class ConfirmationQuestionTest {
    private static final JsonMapper JSON = new JsonMapper();
    private final UUID request = UUID.randomUUID();

    @Test
    void doubtsBeyondTheFirstHundredAreCountedAndARareCauseIsStillShown() {
        List<ErasureDoubt> doubts = IntStream.range(0, 151)
                .mapToObj(at -> new ErasureDoubt("key" + at, at < 150 ? "common" : "rare", 0, "Doubt " + at))
                .toList();

        assertThat(new ConfirmationQuestion(doubts).sentences())
                .hasSize(102)
                .endsWith("Doubt 100 (49 more identities raise this doubt in that table)", "Doubt 150");
    }

    @Test
    void aDoubtThatTheFirstReleaseStoredAsTextOpensAndIsConfirmedByItsText() {
        TableProgress old =
                JSON.readValue("{\"doubts\": {\"" + request + "\": [\"Identity 1: many\"]}}", TableProgress.class);
        ErasureDoubt shown = JSON.readValue(JSON.writeValueAsString(old), TableProgress.class)
                .doubts
                .get(request)
                .get(0);
        Confirmations confirmations =
                new Confirmations(Map.of(request, List.of(Confirmations.stored(shown))), Set.of());

        assertThat(confirmations.coversImplausible(request, new ErasureDoubt("key", "share", 0, "Identity 1: many")))
                .isTrue();
        assertThat(confirmations.coversImplausible(request, new ErasureDoubt("key", "share", 0, "Identity 2: many")))
                .isFalse();
    }
}
