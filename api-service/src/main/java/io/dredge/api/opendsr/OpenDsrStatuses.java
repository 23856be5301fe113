package io.dredge.api.opendsr;

import io.dredge.api.erasure.ErasureView;
import io.dredge.store.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import tools.jackson.databind.node.ObjectNode;

/** An erasure in OpenDSR's words. */
final class OpenDsrStatuses {
    static final String API_VERSION = "2.0";
    static final String PENDING = "pending";
    static final String IN_PROGRESS = "in_progress";
    static final String COMPLETED = "completed";
    static final String CANCELLED = "cancelled";

    private OpenDsrStatuses() {}

    /** OpenDSR has no status for a request that is stuck. */
    static String of(ErasureView erasure) {
        return erasure.status().name().toLowerCase(Locale.ROOT).replace("blocked", IN_PROGRESS);
    }

    static ObjectNode heading(UUID id, ErasureView erasure) {
        // A request can arrive after its deadline.
        Instant expected =
                Collections.max(List.of(erasure.deadline(), erasure.startsBy().plus(Duration.ofDays(1))));
        return Json.MAPPER
                .createObjectNode()
                .put("controller_id", erasure.requestedBy())
                .put("subject_request_id", id.toString())
                .put("expected_completion_time", time(expected))
                .put("api_version", API_VERSION);
    }

    static ObjectNode status(UUID id, ErasureView erasure, String status) {
        ObjectNode answer = heading(id, erasure).put("request_status", status);
        if (status.equals(COMPLETED)) {
            answer.put("results_count", erasure.rowsRemoved());
            if (!erasure.notErased().isEmpty()) {
                answer.put("message", String.join(". ", erasure.notErased()));
                answer.putObject("extensions").putObject("dredge").putPOJO("not_erased", erasure.notErased());
            }
        }
        return answer;
    }

    static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
