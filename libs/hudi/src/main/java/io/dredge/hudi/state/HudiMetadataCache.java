package io.dredge.hudi.state;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dredge.core.commit.JobFence;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.jspecify.annotations.Nullable;

/** What never changes once it is written, kept between loads. */
public final class HudiMetadataCache {
    private final Cache<String, CommitSummary> commits = Caffeine.newBuilder()
            .maximumWeight(200_000)
            .weigher((String name, CommitSummary commit) -> 1 + commit.files().size())
            .build();
    final Cache<String, Long> rows = Caffeine.newBuilder().maximumSize(100_000).build();
    public final Cache<String, Boolean> repeatedKeys =
            Caffeine.newBuilder().maximumSize(10_000).build();
    final Cache<String, Boolean> emptyFiles =
            Caffeine.newBuilder().maximumSize(100_000).build();
    private final Cache<UUID, Set<String>> contested =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofHours(12)).build();

    /**
     * A job loads its table many times, and the metadata table lists the same files until another instant completes.
     */
    final Cache<String, Map<String, List<HudiFileSlice.Part>>> listings = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofSeconds(30))
            .maximumWeight(200_000)
            .weigher((String state, Map<String, List<HudiFileSlice.Part>> files) ->
                    files.values().stream().mapToInt(List::size).sum())
            .build();

    final Cache<String, Optional<Schema>> schemas = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofSeconds(30))
            .maximumSize(100)
            .build();

    private final Cache<UUID, NavigableMap<String, FileGroupHistory>> groupsInUse =
            Caffeine.newBuilder().weakValues().build();

    /** Offers a table's file groups to its later states, unless an earlier state that is in use does. */
    void share(UUID table, NavigableMap<String, FileGroupHistory> groups) {
        groupsInUse.asMap().putIfAbsent(table, groups);
    }

    /** Adds to {@code groups}. A job holds several states of its table, which keep one copy of each unchanged group. */
    BiConsumer<String, FileGroupHistory> sharing(UUID table, Map<String, FileGroupHistory> groups) {
        NavigableMap<String, FileGroupHistory> earlier =
                Objects.requireNonNullElse(groupsInUse.getIfPresent(table), Collections.emptyNavigableMap());
        return (id, group) -> {
            Map.Entry<String, FileGroupHistory> known = earlier.ceilingEntry(id);
            if (known != null && known.getKey().equals(id) && known.getValue().equals(group)) {
                groups.put(known.getKey(), known.getValue());
            } else {
                groups.put(id, group);
            }
        };
    }

    /** On a local disk, Hudi 0.14 creates a commit's file before it fills it, so an empty one is not kept. */
    CommitSummary commit(String name, Supplier<HoodieCommitMetadata> read) {
        CommitSummary known = commits.getIfPresent(name);
        if (known != null) {
            return known;
        }
        CommitSummary commit = CommitSummary.of(read.get());
        if (!commit.files().isEmpty()
                || !commit.replaced().isEmpty()
                || !commit.schema().isEmpty()) {
            commits.put(name, commit);
        }
        return commit;
    }

    /** The file groups that a job has lost to writers, and leaves alone when it plans again. */
    public Set<String> contested(@Nullable JobFence fence) {
        return fence == null ? new HashSet<>() : contested.get(fence.job(), job -> ConcurrentHashMap.newKeySet());
    }
}
