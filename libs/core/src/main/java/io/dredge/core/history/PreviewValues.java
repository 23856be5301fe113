package io.dredge.core.history;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives values one JSON form in every format: decimals and times as text, and bytes in Base64. */
public final class PreviewValues {
    private PreviewValues() {}

    /** @param unwrap turns a library's own struct, list or map into Java's, and returns any other value as it is */
    public static @Nullable Object json(@Nullable Object raw, UnaryOperator<Object> unwrap) {
        Object value = raw == null ? null : unwrap.apply(raw);
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> object = new LinkedHashMap<>();
            map.forEach((key, entry) -> object.put(String.valueOf(json(key, unwrap)), json(entry, unwrap)));
            return object;
        }
        if (value instanceof Collection<?> items) {
            List<@Nullable Object> array = new ArrayList<>();
            items.forEach(item -> array.add(json(item, unwrap)));
            return array;
        }
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return json(bytes, unwrap);
        }
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value == null || value instanceof Number || value instanceof Boolean ? value : value.toString();
    }
}
