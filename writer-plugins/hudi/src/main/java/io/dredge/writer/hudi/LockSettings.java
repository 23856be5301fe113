package io.dredge.writer.hudi;

import java.time.Duration;
import java.util.Properties;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.apache.hudi.exception.HoodieException;

/** A writer's settings for the lock. It refuses those under which the lock would not protect the table. */
final class LockSettings {
    private static final String PREFIX = "hoodie.write.lock.dredge.";
    private static final String MODE = "hoodie.write.concurrency.mode";
    private static final String STRATEGY = "hoodie.write.lock.conflict.resolution.strategy";
    /** A table with a bucket index has a strategy of its own, and is never clustered. */
    private static final Set<String> STRATEGIES = Set.of(
            DredgeConflictStrategy.class.getName(),
            "org.apache.hudi.client.transaction.BucketIndexConcurrentFileWritesConflictResolutionStrategy");

    private static final Pattern TOKEN = Pattern.compile("\\p{Graph}+");

    private final Properties properties;
    private final BinaryOperator<String> hadoop;
    final String catalog;
    final String token;
    final String table;
    final Duration lease;

    /** @param hadoop gives the value of a key in Hadoop's configuration, or else its second argument */
    LockSettings(Properties properties, BinaryOperator<String> hadoop) {
        this.properties = properties;
        this.hadoop = hadoop;
        catalog = required(PREFIX + "uri", "Dredge's catalog URI").replaceAll("/+$", "");
        token = required(PREFIX + "token", "a token that may write to the table");
        table = required("hoodie.base.path", "the table's location");
        String seconds = optional(PREFIX + "lease.seconds", "30");
        require(catalog.matches("https?://\\S+"), PREFIX + "uri must start with http:// or https://");
        require(TOKEN.matcher(token).matches(), PREFIX + "token holds a space or a character that no token has");
        require(seconds.matches("[1-9]\\d{0,5}"), PREFIX + "lease.seconds must be a whole number, not " + seconds);
        lease = Duration.ofSeconds(Long.parseLong(seconds));
        // Hudi also asks for a lock with only the lock's own settings, to read the clock.
        if (properties.containsKey(MODE)) {
            require(
                    !properties.getProperty(MODE).equalsIgnoreCase("single_writer"),
                    "Dredge writes to this table too, so set " + MODE + " to optimistic_concurrency_control");
            require(
                    STRATEGIES.contains(properties.getProperty(STRATEGY, "")),
                    "Set " + STRATEGY + " to " + DredgeConflictStrategy.class.getName()
                            + ", or an update could be lost in a file group that has just been clustered");
        }
    }

    private String required(String key, String meaning) {
        String value = optional(key, "");
        require(!value.isEmpty(), "Set " + key + " to " + meaning);
        return value;
    }

    /** Hadoop's configuration can hold a setting too, which keeps a token out of a table's properties. */
    private String optional(String key, String otherwise) {
        return properties.getProperty(key, hadoop.apply(key, otherwise)).strip();
    }

    private static void require(boolean holds, String message) {
        if (!holds) {
            throw new HoodieException(message);
        }
    }
}
