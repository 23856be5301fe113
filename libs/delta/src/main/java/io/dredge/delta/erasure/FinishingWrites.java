package io.dredge.delta.erasure;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.LogFileSummary;
import io.dredge.delta.log.LogListing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The writes that have committed and may still be reading the log. Spark loads the new version before it reports
 * success, and then writes that version's checksum file. Some never write one, so the wait has a limit.
 */
record FinishingWrites(DeltaLog log) {
    private static final Duration LONGEST = Duration.ofSeconds(20);
    private static final Duration ASK_EVERY = Duration.ofMillis(250);

    void await() {
        Instant now = Instant.now();
        Instant recent = now.minus(LONGEST);
        List<Long> versions = log.listing().commits().tailMap(log.firstCommit(), true).entrySet().stream()
                .filter(commit -> commit.getValue().modified().isAfter(recent))
                .map(Map.Entry::getKey)
                .toList();
        for (long version : versions) {
            LogFileSummary.Info info = log.summary(version).info();
            if (info.timestamp() != null && String.valueOf(info.engine()).contains("Spark")) {
                long committed = Math.min(info.timestamp(), now.toEpochMilli());
                awaitChecksum(version, Instant.ofEpochMilli(committed).plus(LONGEST));
            }
        }
    }

    private void awaitChecksum(long version, Instant deadline) {
        String checksum = LogListing.location(log.root(), version, ".crc");
        while (Instant.now().isBefore(deadline)
                && log.reader().storage().stat(checksum).isEmpty()) {
            try {
                Thread.sleep(ASK_EVERY.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new DredgeException(ErrorCode.UNAVAILABLE, "Interrupted while waiting for a writer", e);
            }
        }
    }
}
