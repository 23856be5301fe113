package io.dredge.store;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * The one JSON mapper for what Dredge stores, signs and sends between its parts. Hashes and signatures depend on the
 * bytes that it writes, so a use that needs a setting derives a reader or a writer from it.
 */
public final class Json {
    public static final JsonMapper MAPPER = new JsonMapper();

    /** For users' documents, in which a repeated field is ambiguous. */
    public static final ObjectReader STRICT = MAPPER.reader().with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

    private static final ObjectReader LENIENT =
            MAPPER.reader().without(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);

    private Json() {}

    public static String write(Object value) {
        return MAPPER.writeValueAsString(value);
    }

    /** Reads a column, whichever fields an older or a newer release has left out or added. */
    public static <T> T read(String json, Class<T> type) {
        return LENIENT.forType(type).readValue(json);
    }

    public static <T> List<T> list(@Nullable String json, Class<T> item) {
        return json == null || json.equals("[]")
                ? List.of()
                : LENIENT.forType(MAPPER.getTypeFactory().constructCollectionType(List.class, item))
                        .readValue(json);
    }

    public static <K, V> Map<K, V> map(String json, Class<K> key, Class<V> value) {
        return LENIENT.forType(MAPPER.getTypeFactory().constructMapType(TreeMap.class, key, value))
                .readValue(json);
    }
}
