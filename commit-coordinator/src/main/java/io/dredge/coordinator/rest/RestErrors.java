package io.dredge.coordinator.rest;

import io.dredge.coordinator.queue.CommitConflictException;
import io.dredge.coordinator.queue.TurnExpiredException;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.catalog.CoordinatorProtocol;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.service.errors.ProblemDetailsHandler;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;

/** Failures in the shape that Iceberg's clients read. */
public final class RestErrors {
    private static final Logger LOG = LoggerFactory.getLogger(RestErrors.class);
    private static final Map<Class<?>, Integer> STATUS = Map.ofEntries(
            Map.entry(IllegalArgumentException.class, 400),
            Map.entry(ValidationException.class, 400),
            Map.entry(ForbiddenException.class, 403),
            Map.entry(NoSuchNamespaceException.class, 404),
            Map.entry(NoSuchTableException.class, 404),
            Map.entry(NoSuchViewException.class, 404),
            Map.entry(NotFoundException.class, 404),
            Map.entry(AlreadyExistsException.class, 409),
            Map.entry(NamespaceNotEmptyException.class, 409),
            Map.entry(CommitFailedException.class, 409),
            Map.entry(UnprocessableEntityException.class, 422));

    private RestErrors() {}

    public static CatalogResponse reply(CatalogRequest call, Throwable thrown) {
        Throwable failure =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof TurnExpiredException) {
            return error(call, 409, CoordinatorProtocol.TURN_OVER, message);
        }
        if (failure instanceof CommitConflictException) {
            return error(call, 409, CommitFailedException.class.getSimpleName(), message);
        }
        for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
            Integer status = STATUS.get(type);
            if (status != null) {
                return error(call, status, type.getSimpleName(), message);
            }
        }
        DredgeException known = FailureClassifier.classify(failure);
        if (known.code() == ErrorCode.INTERNAL) {
            LOG.error("A catalog request failed", FailureClassifier.forLog(failure));
        }
        // Clients read a 409 as "it exists already", which CREATE TABLE IF NOT EXISTS would swallow,
        // or as a lost race, which they try again.
        int status = known.code() == ErrorCode.LOCATION_OVERLAP || known.code() == ErrorCode.LEGAL_HOLD
                ? 400
                : known.code().status();
        CatalogResponse reply = error(call, status, known.code().code(), known.getMessage());
        return known.code() == ErrorCode.TOO_MANY_REQUESTS ? reply.withHeader(HttpHeaders.RETRY_AFTER, "5") : reply;
    }

    /** A job stores the messages that it gets, and an erasure would not find an identifier there that was cut in two. */
    private static CatalogResponse error(CatalogRequest call, int status, String type, String message) {
        ErrorResponse.Builder error = ErrorResponse.builder()
                .responseCode(status)
                .withType(type)
                .withMessage(call.isInternal() ? message : ProblemDetailsHandler.shorten(message));
        return CatalogResponse.of(status, error.build());
    }
}
