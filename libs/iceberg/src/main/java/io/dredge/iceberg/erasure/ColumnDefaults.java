package io.dredge.iceberg.erasure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;

/** Takes the defaults that are someone's identifier out of a schema's JSON. */
record ColumnDefaults(IcebergSubjectMatcher subjectMatcher) {
    /** Every row that took its value from such a default is the person's, so no other row reads differently. */
    void clearDefaults(JsonNode node, Schema schema) {
        NestedField field = node.has("id") ? schema.findField(node.get("id").asInt()) : null;
        if (field != null && node instanceof ObjectNode object) {
            for (String kind : List.of("initial-default", "write-default")) {
                Object value = kind.equals("write-default") ? field.writeDefault() : field.initialDefault();
                if (subjectMatcher.isWanted(field.fieldId(), value)) {
                    object.remove(kind);
                    if (field.isRequired()) {
                        String zero = SingleValueParser.toJson(field.type(), GenericRowValues.zero(field.type()));
                        object.set(kind, JsonUtil.parse(zero, Objects::requireNonNull));
                    }
                }
            }
        }
        node.forEach(child -> clearDefaults(child, schema));
    }

    String without(String json) {
        JsonNode original = JsonUtil.parse(json, Objects::requireNonNull);
        JsonNode cleared = original.deepCopy();
        clearDefaults(cleared, SchemaParser.fromJson(original));
        return cleared.equals(original) ? json : cleared.toString();
    }
}
