package io.dredge.store;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** JSON in the database's columns. It tolerates fields that an older or a newer release wrote. */
public final class StoredJson {
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    private StoredJson() {}

    public static String write(Object value) {
        return JSON.writeValueAsString(value);
    }

    public static <T> T read(String json, Class<T> type) {
        return JSON.readValue(json, type);
    }

    public static <T> List<T> list(@Nullable String json, Class<T> item) {
        return json == null || json.equals("[]")
                ? List.of()
                : JSON.readValue(json, JSON.getTypeFactory().constructCollectionType(List.class, item));
    }

    public static <K, V> Map<K, V> map(String json, Class<K> key, Class<V> value) {
        return JSON.readValue(json, JSON.getTypeFactory().constructMapType(TreeMap.class, key, value));
    }
}
