package io.dredge.coordinator.commit;

import io.dredge.store.commit.PendingCommitStore;
import io.dredge.store.commit.RequestOutcomeStore;
import io.dredge.store.commit.RequestOutcomeStore.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/**
 * Finds out what became of the commits that PostgreSQL was told to commit and did not answer, even if it crashed. Every
 * commit stores a receipt for its metadata file as it lands, so a missing receipt shows that it did not.
 *
 * <p>A restored database lacks that receipt too. It is known by this coordinator's heartbeat, and proves nothing.
 */
@Component
class UnknownCommitResolver {
    static final Duration RECEIPT_KEPT = Duration.ofDays(1);

    private final PendingCommitStore records;
    private final RequestOutcomeStore receipts;
    private final UUID coordinator = UUID.randomUUID();
    private final Map<String, Instant> unansweredSince = new ConcurrentHashMap<>();
    private long beats;

    UnknownCommitResolver(PendingCommitStore records, RequestOutcomeStore receipts) {
        this.records = records;
        this.receipts = receipts;
    }

    UUID receiptOf(String location) {
        return receipts.idOf("metadata file " + location);
    }

    void add(String location) {
        unansweredSince.put(location, Instant.now());
    }

    /** Names the metadata file of each commit that has not landed, and now never can. */
    synchronized void settle(Consumer<String> failed) {
        Map<String, Instant> open = Map.copyOf(unansweredSince);
        if (wasRestored()) {
            unansweredSince.clear();
            return;
        }
        Instant receiptsCompleteSince = Instant.now().minus(RECEIPT_KEPT.dividedBy(2));
        open.forEach((location, since) -> {
            // Taking the receipt waits for a transaction that is still open.
            if (since.isAfter(receiptsCompleteSince) && receipts.add(receiptOf(location), Outcome.DONE, RECEIPT_KEPT)) {
                failed.accept(location);
            }
            unansweredSince.remove(location);
        });
    }

    private boolean wasRestored() {
        long before = beats;
        beats = records.beat(coordinator);
        return beats <= before;
    }
}
