package io.dredge.worker.erasure;

import io.dredge.store.erasure.NamedIdentity;
import io.dredge.store.erasure.TableProgress;
import io.dredge.store.erasure.TableProgress.Step;
import io.dredge.worker.erasure.TableProgressStore.Row;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Takes the shared links that were skipped after a batch began to erase out of their requests. */
@Component
record LateSkips(ErasureBatchStore batches, TableProgressStore tables, BatchSubjectsCache people) {

    /** Says whether there are any, in which case the batch must go no further in this step. */
    boolean apply(ErasureBatch batch, List<Row> rows) {
        Map<UUID, List<NamedIdentity>> dropped = new HashMap<>();
        batches.skippedLinks(batch)
                .forEach((request, skipped) -> dropped.put(
                        request,
                        people.of(batch).linkedTo(request).stream()
                                .filter(named -> skipped.contains(named.identity()))
                                .toList()));
        dropped.values().removeIf(List::isEmpty);
        // A job must see the same people from its search to its commit.
        if (!dropped.isEmpty() && rows.stream().allMatch(row -> row.job() == null)) {
            dropped.forEach((request, links) -> unlink(batch, request, Set.copyOf(links), rows));
            rows.forEach(this::searchAgain);
            batches.advance(batch, batch.stage(), true);
            people.forget(batch);
        }
        return !dropped.isEmpty();
    }

    private void unlink(ErasureBatch batch, UUID request, Set<NamedIdentity> links, List<Row> rows) {
        batches.link(
                request,
                people.of(batch).linkedTo(request).stream()
                        .filter(named -> !links.contains(named))
                        .toList());
        batches.withdrawQuestion(request);
        List<String> types =
                links.stream().map(named -> named.identity().type()).toList();
        for (Row row : rows) {
            TableProgress progress = row.progress();
            if (progress.historyToDrop
                    && progress.declaration.declaresAny(types)
                    && progress.removed.values().stream().anyMatch(shares -> shares.containsKey(request))) {
                progress.skippedAfterCommit.add(request);
            }
        }
    }

    private void searchAgain(Row row) {
        TableProgress progress = row.progress();
        if (progress.step != Step.CHECKING && progress.step != Step.DONE) {
            progress.step = Step.SEARCHING;
            progress.doubts = Map.of();
            progress.obstacle = null;
            progress.held = false;
            progress.notBefore = Instant.EPOCH;
            tables.forgetFound(row);
        }
        tables.store(row);
    }
}
