package io.dredge.worker.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.state.TableReport;
import io.dredge.store.Json;
import org.junit.jupiter.api.Test;

class EarlierSearchTest {
    @Test
    void theReportOfARequestThatTheFirstReleaseSetAsideOpensWithoutAScope() {
        String stored = """
                [{"table": "lake.shop.t", "step": "SEARCHED", "action": "delete", "columns": ["email"],
                  "found": {"rows": 3, "currentRows": 2, "files": 2, "bytes": 900}, "rowsRemoved": 0,
                  "currentRowsRemoved": 0, "filesRewritten": 0, "filesDestroyed": 0, "losses": [], "obstacle": null,
                  "waitsUntil": null, "destroyedAt": null, "checkedAt": null, "versionsChecked": [], "filesChecked": 0,
                  "notes": []}]""";

        assertThat(Json.list(stored, EarlierSearch.class))
                .containsExactly(
                        new EarlierSearch(Json.list(stored, TableReport.class).get(0), null));
    }
}
