package io.dredge.service.errors;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;

/** What a request's JSON may hold. A body's size is no limit on the heap that it takes: {@code {},} grows thirty times. */
public final class JsonLimits {
    /** Each name, value and bracket counts. An identity in an erasure request has six. */
    public static final int MOST_TOKENS = 2_500_000;

    public static final int DEEPEST = 500;

    public static final StreamReadConstraints CONSTRAINTS = StreamReadConstraints.builder()
            .maxTokenCount(MOST_TOKENS)
            .maxNestingDepth(DEEPEST)
            .build();

    /** For a route that parses its own body. A repeated field is ambiguous, and is refused. */
    public static final JsonMapper MAPPER = JsonMapper.builder(
                    JsonFactory.builder().streamReadConstraints(CONSTRAINTS).build())
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private JsonLimits() {}

    public static DredgeException exceeded(StreamConstraintsException failure) {
        return exceeded(failure.getOriginalMessage());
    }

    /** @param limit Jackson's words for it, which quote nothing from the body */
    public static DredgeException exceeded(String limit) {
        return new DredgeException(
                ErrorCode.TOO_LARGE, "The JSON is past a limit: " + limit.replaceFirst(", from `[^`]*`", ""));
    }
}
