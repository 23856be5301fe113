package io.dredge.coordinator.rest;

import io.dredge.store.commit.RequestOutcomeStore;
import io.dredge.store.commit.RequestOutcomeStore.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Gives a repeated {@code Idempotency-Key} the first answer. Successes and refusals replay; server faults do not. */
@Component
public record IdempotencyHandler(RequestOutcomeStore receipts, TransactionTemplate transactions) {
    static final Duration KEY_LIFETIME = Duration.ofMinutes(30);
    /** Longer than clients are told, as their clock starts before the request is served. */
    private static final Duration KEPT = KEY_LIFETIME.plusMinutes(5);

    /** The id of the call's receipt, if it has a key. A key that is used on another route is another key. */
    public Optional<UUID> receiptId(CatalogRequest call) {
        return call.header(RESTUtil.IDEMPOTENCY_KEY_HEADER)
                .map(key -> receipts.idOf(call.caller().name() + " "
                        + call.request().method() + " " + call.request().path() + " " + key));
    }

    /** A request's receipt with its lifetime, or nothing for a request without a key. */
    public static Map<UUID, Duration> kept(@Nullable UUID id) {
        return id == null ? Map.of() : Map.of(id, KEPT);
    }

    /** Records a refusal, so that no copy of the request can succeed later. Returns the answer that stands. */
    public CatalogResponse settle(CatalogRequest call, @Nullable UUID id, Throwable failure) {
        CatalogResponse refusal = RestErrors.reply(call, failure);
        boolean isFinal = refusal.status() < 500 && refusal.status() != 429;
        return id == null || !isFinal || receipts.add(id, refusal.outcome(), KEPT)
                ? refusal
                : answered(id).orElse(refusal);
    }

    /** For a handler that has work to do outside a transaction before it calls {@link #once}. */
    public CatalogResponse unlessAnswered(CatalogRequest call, Function<CatalogRequest, CatalogResponse> handler) {
        UUID id = receiptId(call).orElse(null);
        try {
            return Optional.ofNullable(id).flatMap(this::answered).orElseGet(() -> handler.apply(call));
        } catch (RuntimeException e) {
            return settle(call, id, e);
        }
    }

    public CatalogResponse once(CatalogRequest call, Function<CatalogRequest, CatalogResponse> handler) {
        UUID id = receiptId(call).orElse(null);
        if (id == null) {
            return transactions.execute(status -> handler.apply(call));
        }
        try {
            return transactions.execute(status -> {
                if (!receipts.add(id, Outcome.DONE, KEPT)) {
                    return answered(id).orElseThrow();
                }
                CatalogResponse reply = handler.apply(call);
                receipts.replace(id, reply.outcome());
                return reply;
            });
        } catch (RuntimeException e) {
            return settle(call, id, e);
        }
    }

    @Scheduled(initialDelay = 1, fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
    void removeExpired() {
        receipts.removeExpired();
    }

    private Optional<CatalogResponse> answered(UUID id) {
        return receipts.find(id).map(CatalogResponse::replay);
    }
}
