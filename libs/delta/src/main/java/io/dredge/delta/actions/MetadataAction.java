package io.dredge.delta.actions;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.internal.util.IntervalParserUtils;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code metaData} action, and the table properties that Dredge heeds. */
public record MetadataAction(
        String id,
        @Nullable String name,
        @Nullable String description,
        JsonNode format,
        String schemaString,
        List<String> partitionColumns,
        Map<String, String> configuration,
        @Nullable Long createdTime) {
    public static final String FILE_RETENTION = "delta.deletedFileRetentionDuration";
    public static final String LOG_RETENTION = "delta.logRetentionDuration";

    public MetadataAction {
        partitionColumns = requireNonNullElse(partitionColumns, List.of());
        configuration = requireNonNullElse(configuration, Map.of());
    }

    /** Engines do not mind the case of a property's name. */
    public Optional<String> property(String key) {
        return Optional.ofNullable(configuration.get(key))
                .or(() -> configuration.entrySet().stream()
                        .filter(entry -> entry.getKey().equalsIgnoreCase(key) && entry.getValue() != null)
                        .map(Map.Entry::getValue)
                        .findFirst())
                .map(String::strip);
    }

    public boolean flag(String key) {
        return flag(key, false);
    }

    public boolean flag(String key, boolean fallback) {
        return property(key).map(Boolean::parseBoolean).orElse(fallback);
    }

    public int count(String key, int fallback) {
        return property(key)
                .filter(text -> text.matches("-?\\d{1,9}"))
                .map(Integer::parseInt)
                .orElse(fallback);
    }

    /** Refuses a value that it cannot read, where a default might drop what the owner meant to keep. */
    public Optional<Duration> interval(String key) {
        return property(key).map(text -> {
            try {
                Duration length = Duration.ofMillis(IntervalParserUtils.safeParseIntervalAsMillis(text));
                if (!length.isNegative()) {
                    return length;
                }
            } catch (RuntimeException e) {
                throw unreadable(key, text, e);
            }
            throw unreadable(key, text, null);
        });
    }

    public Duration fileRetention() {
        return interval(FILE_RETENTION).orElse(Duration.ofDays(7));
    }

    /** Empty if the log is kept for ever. */
    public Optional<Duration> logRetention() {
        boolean cleans = flag("delta.enableExpiredLogCleanup", true);
        return cleans ? interval(LOG_RETENTION).or(() -> Optional.of(Duration.ofDays(30))) : Optional.empty();
    }

    public int checkpointInterval() {
        return Math.max(1, count("delta.checkpointInterval", 10));
    }

    public boolean appendOnly() {
        return flag("delta.appendOnly");
    }

    public boolean changeFeed() {
        // The second is the property's first name, which Spark still honours.
        return flag("delta.enableChangeDataFeed", flag("delta.enableChangeDataCapture"));
    }

    public boolean recordsCommitTimes() {
        return flag("delta.enableInCommitTimestamps");
    }

    /** The expressions of the table's CHECK constraints. */
    public List<String> constraints() {
        return configuration.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith("delta.constraints."))
                .map(Map.Entry::getValue)
                .toList();
    }

    public MetadataAction with(String schema, Map<String, String> properties) {
        return new MetadataAction(id, name, description, format, schema, partitionColumns, properties, createdTime);
    }

    private static DredgeException unreadable(String key, String text, @Nullable Exception cause) {
        return new DredgeException(
                ErrorCode.INVALID_OPTION,
                "The table's property " + key + " is '" + text
                        + "', which is not an interval such as 'interval 7 days'",
                cause);
    }
}
