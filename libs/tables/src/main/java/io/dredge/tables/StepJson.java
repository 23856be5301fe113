package io.dredge.tables;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.dredge.core.memory.HeapGuard;
import java.io.UncheckedIOException;

/** The text that passes between a job's steps. The adapters use Jackson 2, as the formats' libraries do. */
public final class StepJson {
    public static final ObjectMapper MAPPER = new ObjectMapper();

    private StepJson() {}

    public static String write(Object value) {
        return write(MAPPER, value);
    }

    public static <T> T read(String text, Class<T> type) {
        return read(MAPPER, text, type);
    }

    /** @param mapper one that a format prescribes */
    public static String write(ObjectMapper mapper, Object value) {
        // A plan grows with each group that is described.
        HeapGuard.check();
        try {
            return mapper.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T> T read(ObjectMapper mapper, String text, Class<T> type) {
        try {
            return mapper.readValue(text, type);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
