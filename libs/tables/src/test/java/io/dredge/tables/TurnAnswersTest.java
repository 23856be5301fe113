package io.dredge.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a {@link MaintenanceTurn} reads what the coordinator answers. */
class TurnAnswersTest {
    private final List<String> methods = new ArrayList<>();

    @Test
    void aTurnIsAskedForUntilItIsGranted() {
        assertThat(await("\"WAITING\"", "\"GRANTED\"").writerWaits()).isFalse();
        assertThat(methods).containsExactly("PUT", "PUT");
    }

    @Test
    void aTurnBehindAWriterSaysThatTheWriterWaits() {
        assertThat(await("\"GRANTED_BEHIND_WRITER\"").writerWaits()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"NOT_GRANTED\"", "<html>ACCESS GRANTED</html>", "null", "2", ""})
    void anyOtherAnswerGrantsNothing(String answer) {
        assertThatThrownBy(() -> await(answer))
                .isInstanceOfSatisfying(
                        DredgeException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.UNAVAILABLE));
        assertThat(methods).containsExactly("PUT", "DELETE");
    }

    private MaintenanceTurn await(String... answers) {
        Queue<String> left = new ArrayDeque<>(List.of(answers));
        CoordinatorApi coordinator = (method, path, fence, body) -> {
            methods.add(method);
            return method.equals("PUT") ? left.remove() : "";
        };
        return MaintenanceTurn.await(coordinator, UUID.randomUUID(), null, true);
    }
}
