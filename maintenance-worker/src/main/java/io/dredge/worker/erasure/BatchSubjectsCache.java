package io.dredge.worker.erasure;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.dredge.store.erasure.ErasureSource;
import io.dredge.store.erasure.IdentityVault;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Decrypts a batch's identities once for all its tables and files, and forgets them soon after their last use. */
@Component
class BatchSubjectsCache {
    private record Key(UUID batch, int revision) {}

    private final JdbcClient jdbc;
    private final IdentityVault vault;
    private final Cache<Key, BatchSubjects> open = Caffeine.newBuilder()
            .softValues()
            .expireAfterAccess(Duration.ofSeconds(30))
            .scheduler(Scheduler.systemScheduler())
            .build();

    BatchSubjectsCache(JdbcClient jdbc, IdentityVault vault) {
        this.jdbc = jdbc;
        this.vault = vault;
    }

    BatchSubjects of(ErasureBatch batch) {
        return open.get(new Key(batch.id(), batch.revision()), this::read);
    }

    void forget(ErasureBatch batch) {
        open.asMap().keySet().removeIf(key -> key.batch().equals(batch.id()));
    }

    private BatchSubjects read(Key key) {
        Map<UUID, BatchSubjects.Request> requests = new LinkedHashMap<>();
        jdbc.sql("select id, source, identities, linked from erasure where batch_id = ? order by id")
                .param(key.batch())
                .query(row -> {
                    requests.put(
                            row.getObject(1, UUID.class),
                            new BatchSubjects.Request(
                                    ErasureSource.valueOf(row.getString(2)),
                                    vault.open(row.getBytes(3)),
                                    vault.open(row.getBytes(4))));
                });
        return new BatchSubjects(requests, vault);
    }
}
