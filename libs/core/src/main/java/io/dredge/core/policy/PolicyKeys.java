package io.dredge.core.policy;

import static io.dredge.core.job.JobTypes.COMPACT;
import static io.dredge.core.job.JobTypes.EXPIRE_SNAPSHOTS;
import static io.dredge.core.job.JobTypes.REMOVE_ORPHANS;
import static io.dredge.core.job.JobTypes.REWRITE_MANIFESTS;

import io.dredge.core.cleanup.ExpiryOptions;
import io.dredge.core.cleanup.OrphanOptions;
import io.dredge.core.compaction.CompactionOptions;
import io.dredge.core.compaction.CompactionStrategy;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.inspection.TablePropertySetting;
import io.dredge.core.manifests.ManifestOptions;
import io.dredge.core.options.JobOptions;
import io.dredge.core.refs.TagOptions;
import io.dredge.core.retention.RetentionOptions;
import io.dredge.core.units.DataSize;
import io.dredge.core.units.Durations;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every key that a policy can set, with its form and its default. */
public final class PolicyKeys {
    public static final String TAG = TagOptions.JOB_TYPE;
    public static final String DROP_OLD_ROWS = RetentionOptions.JOB_TYPE;

    /** The jobs that the scheduler starts. Each has a section of its own name. */
    public static final List<String> JOBS =
            List.of(COMPACT, REWRITE_MANIFESTS, EXPIRE_SNAPSHOTS, REMOVE_ORPHANS, TAG, DROP_OLD_ROWS);

    static final String PAUSED = "paused";
    static final String PRIORITY = "priority";
    static final String MAX_WAIT = "maxWait";
    static final String TIME_ZONE = "timeZone";
    static final String WINDOWS = "windows";
    static final String MONITORED = "monitored";
    static final String BYTES_PER_DAY = "budget.bytesPerDay";
    static final String CONCURRENT_JOBS = "budget.concurrentJobs";
    static final String COLUMNS = "compact.columns";
    static final String COOLING = "compact.cooling";
    static final String MIN_MANIFESTS_SAVED = "rewrite-manifests.minManifestsSaved";
    static final String DROP_COLUMN = "drop-old-rows.column";
    static final String DROP_OLDER_THAN = "drop-old-rows.olderThan";
    static final String NO_CRON = "none";

    private static final int HIGHEST_PRIORITY = 10;
    private static final int LONGEST_LIST = 100;
    private static final Reader FLAG = JobOptions::flag;
    private static final Reader SIZE = (given, name) -> given.size(name).map(DataSize::toString);
    private static final Reader DURATION = (given, name) -> given.duration(name).map(Durations::format);
    private static final Map<String, Key> KEYS = new LinkedHashMap<>();

    /** Reads a value, and gives it in one spelling. */
    interface Reader {
        Optional<?> read(JobOptions given, String name);
    }

    /** @param option it is an option of its section's job, and applies to requested jobs too */
    record Key(Reader reader, @Nullable Object fallback, boolean option) {}

    static {
        pacing(PAUSED, FLAG, false);
        pacing(PRIORITY, (given, name) -> given.scalar(name, PolicyKeys::priority), 5);
        pacing(MAX_WAIT, DURATION, "1d");
        pacing(TIME_ZONE, (given, name) -> given.scalar(name, PolicyKeys::zone), "UTC");
        pacing(WINDOWS, (given, name) -> list(given, name).map(PolicyKeys::windows), List.of());
        pacing(MONITORED, FLAG, false);
        pacing(BYTES_PER_DAY, SIZE, null);
        pacing(CONCURRENT_JOBS, atLeast(1), null);

        CompactionOptions compaction = CompactionOptions.DEFAULTS;
        section(COMPACT, "1m");
        pacing(COOLING, DURATION, "30s");
        option(
                TablePropertySetting.TARGET_FILE_SIZE,
                SIZE,
                compaction.targetFileSize().toString());
        option("compact.minInputFiles", atLeast(1), compaction.minInputFiles());
        option(
                "compact.strategy",
                (given, name) -> given.scalar(name, CompactionStrategy::parse).map(CompactionStrategy::label),
                compaction.strategy().label());
        option(COLUMNS, PolicyKeys::list, List.of());
        option("compact.deletedPercent", atLeast(1), compaction.deletedPercent());
        option("compact.deleteFiles", atLeast(1), compaction.deleteFiles());
        option("compact.hotFileLimit", atLeast(2), compaction.hotFileLimit());
        option("compact.maxGroupSize", SIZE, null);

        section(REWRITE_MANIFESTS, "1h");
        pacing(MIN_MANIFESTS_SAVED, atLeast(1), 20);
        option("rewrite-manifests.minInputManifests", atLeast(2), ManifestOptions.DEFAULTS.minInputManifests());

        ExpiryOptions expiry = ExpiryOptions.DEFAULTS;
        section(EXPIRE_SNAPSHOTS, "1h");
        option(TablePropertySetting.OLDER_THAN, DURATION, Durations.format(expiry.olderThan()));
        option(TablePropertySetting.RETAIN_LAST, atLeast(1), expiry.retainLast());
        option("expire-snapshots.holdWritersFor", DURATION, Durations.format(expiry.holdWritersFor()));

        OrphanOptions orphans = OrphanOptions.DEFAULTS;
        section(REMOVE_ORPHANS, "1d");
        option("remove-orphans.olderThan", DURATION, Durations.format(orphans.olderThan()));
        option("remove-orphans.trashFor", DURATION, Durations.format(orphans.trashFor()));
        option("remove-orphans.scanCustomPaths", FLAG, orphans.scanCustomPaths());

        TagOptions tag = TagOptions.from(JobOptions.of(Map.of()));
        optionalSection(TAG);
        option("tag.prefix", JobOptions::text, tag.prefix());
        option("tag.keepFor", DURATION, Durations.format(tag.keepFor()));

        optionalSection(DROP_OLD_ROWS);
        option(DROP_COLUMN, JobOptions::text, null);
        option(DROP_OLDER_THAN, DURATION, null);

        option("erasure.dropSavepoints", FLAG, false);
    }

    private PolicyKeys() {}

    static Map<String, Key> all() {
        return Collections.unmodifiableMap(KEYS);
    }

    private static void section(String job, String every) {
        section(job, true, every, NO_CRON);
    }

    /** A job that is off until a policy asks for it, and then runs at midnight. */
    private static void optionalSection(String job) {
        section(job, false, "1d", "0 0 * * *");
    }

    private static void section(String job, boolean enabled, String every, String cron) {
        pacing(job + ".enabled", FLAG, enabled);
        pacing(job + ".every", DURATION, every);
        pacing(job + ".cron", (given, name) -> given.text(name).map(String::strip), cron);
    }

    private static void pacing(String name, Reader reader, @Nullable Object fallback) {
        KEYS.put(name, new Key(reader, fallback, false));
    }

    private static void option(String name, Reader reader, @Nullable Object fallback) {
        KEYS.put(name, new Key(reader, fallback, true));
    }

    private static Reader atLeast(int least) {
        return (given, name) -> given.count(name, least);
    }

    private static Optional<List<String>> list(JobOptions given, String name) {
        if (given.requested().get(name) instanceof List<?> items
                && (items.size() > LONGEST_LIST || items.stream().anyMatch(item -> item == null))) {
            throw invalid("'" + name + "' takes up to " + LONGEST_LIST + " items, none of them empty");
        }
        return given.texts(name);
    }

    private static List<String> windows(List<String> texts) {
        texts.forEach(MaintenanceWindow::parse);
        return texts;
    }

    private static int priority(String text) {
        if (!text.matches("\\d{1,2}") || Integer.parseInt(text) > HIGHEST_PRIORITY) {
            throw invalid("'" + text + "' is not a whole number from 0 to " + HIGHEST_PRIORITY);
        }
        return Integer.parseInt(text);
    }

    private static String zone(String text) {
        try {
            return ZoneId.of(text.strip()).getId();
        } catch (DateTimeException e) {
            throw invalid("'" + text + "' is not a time zone: write a name such as Europe/Berlin or UTC");
        }
    }

    static DredgeException invalid(String message) {
        return new DredgeException(ErrorCode.INVALID_POLICY, message);
    }
}
