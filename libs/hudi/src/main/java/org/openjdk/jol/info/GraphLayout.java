package org.openjdk.jol.info;

import io.dredge.hudi.client.HudiExceptionTranslator;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.hudi.common.schema.HoodieSchema;
import org.jspecify.annotations.Nullable;

/**
 * The one call that Hudi makes to JOL, which is left off the class path: about how much heap a row takes, to know when
 * to spill. JOL attaches an agent to the JVM, and measures a row's whole schema at the cost of two exceptions for each
 * field of a JDK class. That was most of the time of a commit.
 *
 * <p>It must lie in JOL's package, because Hudi offers no other way in. {@code ObjectSizeCalculator} calls it
 * statically, and the spillable maps of Hudi's file group reader and log scanner construct their size estimators
 * themselves. No setting or subclass replaces the estimator for their keys.
 */
public final class GraphLayout {
    private static final int OBJECT = 24;
    private static final int SLOT = 8;
    private static final int MAP_ENTRY = 48;

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> own = type; own != null && !own.getModule().isNamed(); own = own.getSuperclass()) {
                Stream.of(own.getDeclaredFields())
                        .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
                        .forEach(fields::add);
            }
            return fields;
        }
    };

    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> waiting = new ArrayDeque<>();
    private long size;

    private GraphLayout() {}

    public static GraphLayout parseInstance(Object... roots) {
        GraphLayout layout = new GraphLayout();
        Arrays.asList(roots).forEach(layout::refer);
        while (!layout.waiting.isEmpty()) {
            layout.measure(layout.waiting.pop());
        }
        return layout;
    }

    public long totalSize() {
        return size;
    }

    /** Rows share their schema, so it is not counted. */
    private void refer(@Nullable Object value) {
        size += SLOT;
        if (value != null
                && !(value instanceof Schema || value instanceof HoodieSchema || value instanceof Enum)
                && seen.add(value)) {
            waiting.push(value);
        }
    }

    private void measure(Object value) {
        size += OBJECT;
        if (value instanceof String text) {
            size += OBJECT + text.length();
        } else if (value instanceof byte[] bytes) {
            size += bytes.length;
        } else if (value instanceof ByteBuffer buffer) {
            size += 2 * OBJECT + buffer.remaining();
        } else if (value instanceof Object[] array) {
            Arrays.asList(array).forEach(this::refer);
        } else if (value instanceof Collection<?> elements) {
            elements.forEach(this::refer);
        } else if (value instanceof Map<?, ?> map) {
            size += (long) MAP_ENTRY * map.size();
            map.keySet().forEach(this::refer);
            map.values().forEach(this::refer);
        } else {
            for (Field field : FIELDS.get(value.getClass())) {
                refer(
                        field.getType().isPrimitive()
                                ? null
                                : HudiExceptionTranslator.get(field.getName(), () -> field.get(value)));
            }
        }
    }
}
