package io.dredge.api.erasure;

import io.dredge.core.access.Caller;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.events.KafkaTopics;
import io.dredge.service.events.WorkNotifier;
import io.dredge.store.audit.AuditTrail;
import io.dredge.store.erasure.AffectedFile;
import io.dredge.store.erasure.DeclarationStore;
import io.dredge.store.erasure.ErasureProperties;
import io.dredge.store.erasure.ErasureSource;
import io.dredge.store.erasure.FileAnswers;
import io.dredge.store.erasure.IdentityVault;
import io.dredge.store.erasure.NamedIdentity;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/** Stores, cancels and confirms requests, however they came in. */
@Component
public record ErasureRequestService(
        JdbcClient jdbc,
        TransactionTemplate transaction,
        DeclarationStore declarations,
        IdentityVault vault,
        FileAnswers answers,
        AuditTrail audit,
        WorkNotifier announcer,
        ErasureProperties properties,
        Clock clock) {
    static final int MOST_IDENTITIES = 1_000_000;

    private static final JsonMapper JSON = new JsonMapper();

    /** @param deadline one month from now if null */
    public record Terms(
            ErasureSource source,
            boolean immediate,
            boolean dryRun,
            @Nullable Instant deadline) {}

    /** @param alongside stores what else belongs to the request, in the same transaction */
    public UUID request(Caller caller, List<NamedIdentity> identities, Terms terms, Consumer<UUID> alongside) {
        if (identities.isEmpty()) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "An erasure needs at least one identity");
        }
        Map<String, Long> counts = identities.stream()
                .collect(Collectors.groupingBy(named -> named.identity().type(), TreeMap::new, Collectors.counting()));
        Set<String> declared = declarations.types();
        for (NamedIdentity named : identities) {
            if (!declared.contains(named.identity().type()) && terms.source() != ErasureSource.REPEAT) {
                throw unknownType(
                        terms.source().describe(named.place()) + " has the type '"
                                + named.identity().type() + "'",
                        declared);
            }
        }
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Instant deadline = terms.deadline() == null ? monthAfter(now) : terms.deadline();
        boolean atOnce = terms.immediate() || terms.dryRun();
        Instant notBefore = atOnce ? now : now.plus(properties.cancelWindow());
        // Half the time to the deadline is kept for the work and the readers' grace.
        Duration wait = Collections.min(List.of(
                properties.batchWindow(), Duration.between(now, deadline).dividedBy(2)));
        Instant startBy = atOnce ? now : Collections.max(List.of(notBefore, now.plus(wait)));
        byte[] sealed = vault.seal(identities);
        UUID id = UUID.randomUUID();
        transaction.executeWithoutResult(status -> {
            jdbc.sql("""
                            insert into erasure (id, source, requested_by, immediate, dry_run, counts, size, types,
                                identities, created_at, not_before, start_by, deadline)
                            values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""")
                    .params(id, terms.source().name(), caller.name(), terms.immediate(), terms.dryRun())
                    .params(
                            JSON.writeValueAsString(counts),
                            identities.size(),
                            counts.keySet().toArray(String[]::new),
                            sealed)
                    .params(List.of(now, notBefore, startBy, deadline).stream()
                            .map(Timestamp::from)
                            .toList())
                    .update();
            alongside.accept(id);
            audit.record(
                    caller.name(),
                    terms.dryRun() ? "erasure.previewed" : "erasure.requested",
                    id.toString(),
                    Map.of("identities", counts, "immediate", terms.immediate()));
        });
        announce(id);
        return id;
    }

    public static Instant monthAfter(Instant time) {
        return time.atOffset(ZoneOffset.UTC).plusMonths(1).toInstant();
    }

    static DredgeException unknownType(String what, Set<String> declared) {
        return new DredgeException(
                ErrorCode.UNKNOWN_IDENTITY_TYPE,
                what + ", which no table declares. "
                        + (declared.isEmpty() ? "Declare a table's identities first" : "Declared: " + declared));
    }

    /** Cancels a request that has erased nothing and is not about to. Cancelling twice changes nothing. */
    public void cancel(Caller caller, UUID id) {
        transaction.executeWithoutResult(status -> {
            int cancelled = jdbc.sql("update erasure set status = 'CANCELLED', identities = null, linked = null,"
                            + " shared_links = null, skipped_links = null, doubt_keys = '{}', confirmed_keys = '{}',"
                            + " finished_at = now() where id = ? and batch_id is null and finished_at is null")
                    .param(id)
                    .update();
            if (cancelled > 0) {
                audit.record(caller.name(), "erasure.cancelled", id.toString(), Map.of());
            } else if (!jdbc.sql("select status = 'CANCELLED' from erasure where id = ?")
                    .param(id)
                    .query(Boolean.class)
                    .single()) {
                throw new DredgeException(ErrorCode.WRONG_STATE, "The erasure has begun, and cannot be cancelled");
            }
        });
    }

    /** Covers the doubts that the request shows, which stay as they are until it is answered, and no later one. */
    void confirm(Caller caller, UUID id) {
        transaction.executeWithoutResult(status -> {
            int confirmed = jdbc.sql("""
                            update erasure set confirmed_keys = confirmed_keys || doubt_keys, doubts = '{}', doubt_keys = '{}',
                                shared_links = skipped_links, start_by = least(start_by, now()),
                                status = case when batch_id is null then 'PENDING' else status end
                            where id = ? and status = 'BLOCKED' and doubts <> '{}'""").param(id).update();
            if (confirmed == 0) {
                throw new DredgeException(ErrorCode.WRONG_STATE, "The erasure is not waiting for a confirmation");
            }
            audit.record(caller.name(), "erasure.confirmed", id.toString(), Map.of());
        });
        announce(id);
    }

    /** Goes ahead without the linked identities that other people have too. Any other doubt is raised again. */
    void skipSharedLinks(Caller caller, UUID id) {
        transaction.executeWithoutResult(status -> {
            int skipped = jdbc.sql("""
                            update erasure set skipped_links = shared_links, doubts = '{}', doubt_keys = '{}',
                                status = case when batch_id is null then 'PENDING' else status end, start_by = least(start_by, now())
                            where id = ? and status = 'BLOCKED' and shared_links is distinct from skipped_links""").param(id).update();
            if (skipped == 0) {
                throw new DredgeException(ErrorCode.WRONG_STATE, "The erasure is not asking about a shared link");
            }
            audit.record(caller.name(), "erasure.shared-links-skipped", id.toString(), Map.of());
        });
        announce(id);
    }

    /** Decides about files that a request waits for. Only one that is not the table's own can be kept. */
    void answer(Caller caller, ErasureView request, List<String> destroy, List<String> keep) {
        Map<String, AffectedFile.Action> awaited = new HashMap<>();
        if (request.finishedAt() == null && !request.dryRun()) {
            Objects.requireNonNull(request.files()).forEach(file -> awaited.put(file.id(), file.action()));
        }
        if (!awaited.keySet().containsAll(destroy) || !awaited.keySet().containsAll(keep)) {
            throw new DredgeException(
                    ErrorCode.WRONG_STATE,
                    "The erasure is not waiting for one of these files, which may have changed. Give ids from its 'files'");
        }
        if (!Collections.disjoint(destroy, keep)) {
            throw new DredgeException(ErrorCode.INVALID_REQUEST, "A file cannot be both destroyed and kept");
        }
        if (keep.stream().anyMatch(file -> awaited.get(file) != AffectedFile.Action.ASK)) {
            throw new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "A file that a writer may commit cannot be kept: wait for it, or destroy it if its writer is dead");
        }
        transaction.executeWithoutResult(status -> {
            destroy.forEach(file -> answers.add(request.id(), file, true));
            keep.forEach(file -> answers.add(request.id(), file, false));
            jdbc.sql(
                            "update erasure set status = 'IN_PROGRESS' where id = ? and status = 'BLOCKED' and batch_id is not null")
                    .param(request.id())
                    .update();
            audit.record(
                    caller.name(),
                    "erasure.files-confirmed",
                    request.id().toString(),
                    Map.of("destroy", destroy, "keep", keep));
        });
        announce(request.id());
    }

    /** Erases the same people again, from the keyed hashes that a completed request left. */
    UUID repeat(Caller caller, UUID original, Terms terms) {
        List<NamedIdentity> hashes = jdbc.sql("select hashes from erasure where id = ? and hashes is not null")
                .param(original)
                .query((row, number) -> vault.open(row.getBytes(1)))
                .optional()
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.WRONG_STATE, "Only a completed erasure can be repeated, until its watch ends"));
        return request(caller, hashes, terms, id -> {
            if (!terms.dryRun()) {
                jdbc.sql("insert into erasure_repeat values (?, ?)")
                        .params(id, original)
                        .update();
            }
        });
    }

    private void announce(UUID id) {
        announcer.send(KafkaTopics.JOBS, id.toString(), id.toString());
    }
}
