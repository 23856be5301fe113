package io.dredge.delta.actions;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One line of a commit, or one row of a checkpoint. One field is set, or none for a kind that Dredge does not know. */
public record LogAction(
        @Nullable FileAction add,
        @Nullable FileAction remove,
        @Nullable FileAction cdc,
        @Nullable MetadataAction metaData,
        @Nullable ProtocolAction protocol,
        @Nullable Txn txn,
        @Nullable Domain domainMetadata,
        @Nullable JsonNode commitInfo,
        @Nullable Sidecar sidecar) {
    public record Txn(String appId, long version, @Nullable Long lastUpdated) {}

    public record Domain(String domain, String configuration, boolean removed) {}

    public record Sidecar(String path, long sizeInBytes) {}

    /** The file that it is about, if any. */
    public @Nullable FileAction file() {
        return add != null ? add : remove != null ? remove : cdc;
    }

    /** Whether it is a {@code commitInfo} and nothing else. */
    public boolean onlyInfo() {
        return commitInfo != null && equals(new LogAction(null, null, null, null, null, null, null, commitInfo, null));
    }

    /** The line for an action of a kind, such as {@code add}. */
    public static String line(String kind, Object action) {
        return DeltaLogJson.write(Map.of(kind, action));
    }
}
