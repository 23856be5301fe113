package io.dredge.iceberg.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/** Edits to table metadata that Iceberg's builder cannot make. */
final class MetadataJson {
    private MetadataJson() {}

    static JsonNode withoutLog(TableMetadata metadata) {
        return JsonUtil.parse(
                TableMetadataParser.toJson(metadata), node -> ((ObjectNode) node).without("metadata-log"));
    }
}
