package io.dredge.iceberg.compaction;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.UncheckedIOException;
import org.apache.iceberg.util.JsonUtil;

/** The text that passes between a job's steps. */
public final class Json {
    private Json() {}

    public static String write(Record value) {
        try {
            return JsonUtil.mapper().writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T extends Record> T read(String json, Class<T> type) {
        try {
            return JsonUtil.mapper().readValue(json, type);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
