package io.dredge.hudi.commit;

import io.dredge.hudi.client.WriteSettings;
import io.dredge.hudi.state.TableState;
import java.util.HashMap;
import java.util.Map;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.config.HoodieMemoryConfig;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieJavaTable;

/** Opens Hudi's client on a table that Dredge holds. */
public final class Services {
    private Services() {}

    public static HoodieJavaEngineContext context(TableState table) {
        return new HoodieJavaEngineContext(table.host().client().configuration());
    }

    public static HoodieWriteConfig settings(TableState table, Map<String, String> more) {
        Map<String, String> all = new HashMap<>(more);
        all.put(HoodieWriteConfig.AVRO_SCHEMA_STRING.key(), writeSchema(table));
        all.put(
                HoodieMemoryConfig.SPILLABLE_MAP_BASE_PATH.key(),
                table.host().scratch().toString());
        return WriteSettings.of(table.meta(), all);
    }

    public static HoodieJavaTable<?> table(TableState table, Map<String, String> more) {
        return HoodieJavaTable.create(settings(table, more), context(table));
    }

    /** As commits record it: without Hudi's own columns. */
    static String writeSchema(TableState table) {
        return table.schema()
                .map(schema -> HoodieSchemaUtils.removeMetadataFields(HoodieSchema.fromAvroSchema(schema))
                        .toString())
                .orElse("");
    }
}
