package io.dredge.iceberg.storage;

import io.dredge.core.cleanup.ParallelCalls;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Unlike {@code computeIfAbsent}, these hold no lock of a concurrent map while they wait for storage. */
public final class Memoization {
    private Memoization() {}

    public static <K, V> V get(Map<K, V> known, K key, Supplier<V> make) {
        V value = known.get(key);
        if (value == null) {
            value = make.get();
            known.put(key, value);
        }
        return value;
    }

    /** Adds the missing values, several at a time. */
    public static <T, K, V> void addAll(Map<K, V> known, Collection<T> items, Function<T, K> key, Function<T, V> make) {
        ParallelCalls.forEach(
                items.stream()
                        .filter(item -> !known.containsKey(key.apply(item)))
                        .toList(),
                item -> known.put(key.apply(item), make.apply(item)));
    }
}
