package io.dredge.coordinator.rest;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.service.errors.JsonLimits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Set;
import org.apache.iceberg.rest.RESTMessage;
import org.apache.iceberg.rest.RESTSerializers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Iceberg's messages as JSON. They need Iceberg's serializers, which Spring's mapper cannot take. */
public final class CatalogJson {
    /** The messages in which a worker sends a table's whole metadata, or all the files that it retires. */
    private static final Set<Class<?>> WHOLE_TABLE = Set.of(CoordinatorProtocol.Swap.class, String[].class);

    private static final ObjectMapper MAPPER = mapper(JsonLimits.MOST_TOKENS);
    private static final ObjectMapper WHOLE_TABLE_MAPPER = mapper(4L * JsonLimits.MOST_TOKENS);

    private CatalogJson() {}

    public static byte[] write(Object message) {
        try {
            return MAPPER.writeValueAsBytes(message);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T> T read(InputStream body, Class<T> type) throws IOException {
        T message;
        try {
            message = (WHOLE_TABLE.contains(type) ? WHOLE_TABLE_MAPPER : MAPPER).readValue(body, type);
        } catch (JsonProcessingException e) {
            if (NestedExceptionUtils.getMostSpecificCause(e) instanceof StreamConstraintsException limit) {
                throw JsonLimits.exceeded(limit.getOriginalMessage());
            }
            throw e.getCause() instanceof DredgeException known ? known : malformed(type, e.getOriginalMessage());
        } catch (NullPointerException | UnsupportedOperationException | IllegalStateException e) {
            // Iceberg's parsers report a missing field or an unknown action with these.
            throw malformed(type, e.getMessage());
        }
        if (message == null) {
            throw malformed(type, "it is null");
        }
        if (message instanceof RESTMessage checked) {
            checked.validate();
        }
        return message;
    }

    private static ObjectMapper mapper(long mostTokens) {
        StreamReadConstraints limits = StreamReadConstraints.builder()
                .maxTokenCount(mostTokens)
                .maxNestingDepth(JsonLimits.DEEPEST)
                .build();
        ObjectMapper mapper = new ObjectMapper(
                        JsonFactory.builder().streamReadConstraints(limits).build())
                .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);
        RESTSerializers.registerAll(mapper);
        return mapper;
    }

    private static DredgeException malformed(Class<?> type, @Nullable String cause) {
        return new DredgeException(
                ErrorCode.MALFORMED_JSON, "The body is not a valid " + type.getSimpleName() + ": " + cause);
    }
}
