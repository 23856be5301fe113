package io.dredge.iceberg.erasure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.dredge.iceberg.erasure.ErasureManifestWriter.RewrittenManifestList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/** Makes an edited copy of a table's metadata. It works on the JSON, as Iceberg's builder cannot change a snapshot. */
record TableMetadataRewriter(ErasureContext erasure, TableMetadata base) {

    TableMetadata with(Map<Long, RewrittenManifestList> lists) {
        ObjectNode json = JsonUtil.parse(TableMetadataParser.toJson(base), ObjectNode.class::cast);
        MetadataSearch traces = new MetadataSearch(erasure);
        for (JsonNode node : json.path("snapshots")) {
            Snapshot snapshot = base.snapshot(node.get("snapshot-id").asLong());
            RewrittenManifestList list = lists.get(snapshot.snapshotId());
            if (list != null) {
                ((ObjectNode) node).put("manifest-list", list.location());
            }
            if (node.get("summary") instanceof ObjectNode summary && (list != null || traces.in(snapshot))) {
                summary.remove(traces.keysIn(snapshot.summary()));
                dropPartitionCounts(summary);
                if (list != null) {
                    list.rewrittenManifests()
                            .forEach(rewritten -> rewritten.totals().applyTo(summary, snapshot.snapshotId()));
                }
            }
        }
        json.withObjectProperty("properties").remove(traces.keysIn(base.properties()));
        json.remove(List.of("statistics", "partition-statistics"));
        json.path("schemas")
                .forEach(schema -> new ColumnDefaults(erasure.subjectMatcher())
                        .clearDefaults(
                                schema,
                                Objects.requireNonNull(base.schemasById()
                                        .get(schema.get("schema-id").asInt()))));
        json.put("last-updated-ms", Math.max(base.lastUpdatedMillis(), System.currentTimeMillis()));
        return TableMetadataParser.fromJson(json);
    }

    private static void dropPartitionCounts(ObjectNode summary) {
        summary.remove(SnapshotSummary.PARTITION_SUMMARY_PROP);
        summary.properties().removeIf(field -> field.getKey().startsWith(SnapshotSummary.CHANGED_PARTITION_PREFIX));
    }
}
