package io.dredge.service.errors;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.exc.InvalidFormatException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;

/** Answers every failure with RFC 9457 problem details and a stable code. */
@RestControllerAdvice
public record ProblemDetailsHandler(JsonMapper json) {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemDetailsHandler.class);
    private static final int LONGEST_MESSAGE = 2_000;
    private static final int KEPT_AT_EACH_END = 400;

    public static ProblemDetail of(ErrorCode code, String detail) {
        ProblemDetail problem =
                ProblemDetail.forStatusAndDetail(HttpStatusCode.valueOf(code.status()), shorten(detail));
        problem.setProperty("code", code.code());
        return problem;
    }

    /** Leaves out the middle of a message that quotes a long value. Its ends name the field and the rule. */
    public static String shorten(String message) {
        if (message.length() <= LONGEST_MESSAGE) {
            return message;
        }
        int from = message.offsetByCodePoints(0, KEPT_AT_EACH_END);
        int to = message.offsetByCodePoints(message.length(), -KEPT_AT_EACH_END);
        return message.substring(0, from) + " [" + (to - from) + " characters left out] " + message.substring(to);
    }

    /** Answers from a filter, which no exception handler covers. */
    public void write(HttpServletResponse response, DredgeException refusal) throws IOException {
        ErrorCode code = refusal.code();
        if (code == ErrorCode.UNAUTHENTICATED) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        } else if (code.isTransient()) {
            response.setHeader(HttpHeaders.RETRY_AFTER, "1");
        }
        response.setStatus(code.status());
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        json.writeValue(response.getOutputStream(), of(code, refusal.getMessage()));
    }

    /** The client has gone: there is nobody to answer. */
    @ExceptionHandler(AsyncRequestNotUsableException.class)
    void disconnected() {}

    @ExceptionHandler(Exception.class)
    ResponseEntity<ProblemDetail> failed(Exception failure) {
        DredgeException known = report(failure);
        return ResponseEntity.status(known.code().status())
                .headers(failure instanceof ErrorResponse response ? response.getHeaders() : HttpHeaders.EMPTY)
                .contentType(MediaType.APPLICATION_PROBLEM_JSON)
                .body(of(known.code(), known.getMessage()));
    }

    /** Explains the failure, and logs it if it is Dredge's own fault. */
    public static DredgeException report(Exception failure) {
        DredgeException known = explain(failure);
        if (known.code() == ErrorCode.INTERNAL) {
            LOG.error("A request failed", FailureClassifier.forLog(failure));
        }
        return known;
    }

    /** Any failure of a request, Spring's own included, as a code and a message for its sender. */
    public static DredgeException explain(Exception failure) {
        DredgeException known = classify(failure);
        return new DredgeException(known.code(), shorten(known.getMessage()), known.getCause());
    }

    private static DredgeException classify(Exception failure) {
        DredgeException known = FailureClassifier.classify(failure);
        if (known.code() != ErrorCode.INTERNAL) {
            return known;
        }
        if (failure instanceof HttpMessageNotReadableException) {
            return failure.getCause() instanceof JacksonException json
                    ? unreadable(json)
                    : new DredgeException(ErrorCode.MALFORMED_JSON, "The request needs a JSON body");
        }
        if (failure instanceof MethodArgumentTypeMismatchException mismatch) {
            return new DredgeException(
                    ErrorCode.INVALID_REQUEST, "'" + mismatch.getValue() + "' is not a valid " + mismatch.getName());
        }
        if (failure instanceof ErrorResponse response) {
            ErrorCode code = switch (response.getStatusCode().value()) {
                case 404 -> ErrorCode.NOT_FOUND;
                case 405 -> ErrorCode.METHOD_NOT_ALLOWED;
                case 413 -> ErrorCode.TOO_LARGE;
                case 415 -> ErrorCode.UNSUPPORTED_MEDIA_TYPE;
                case 503 -> ErrorCode.UNAVAILABLE;
                default -> ErrorCode.INVALID_REQUEST;
            };
            return new DredgeException(code, String.valueOf(response.getBody().getDetail()));
        }
        return known;
    }

    /** Says where the JSON is wrong without quoting it, as a body can hold identifiers. */
    private static DredgeException unreadable(JacksonException failure) {
        if (failure instanceof UnrecognizedPropertyException unknown) {
            return new DredgeException(
                    ErrorCode.INVALID_REQUEST,
                    "Unknown field '" + unknown.getPropertyName() + "': choose from " + unknown.getKnownPropertyIds());
        }
        if (failure instanceof StreamConstraintsException limit) {
            return JsonLimits.exceeded(limit);
        }
        if (failure instanceof DatabindException && !failure.getPath().isEmpty()) {
            String field = failure.getPath().stream()
                    .map(step -> step.getPropertyName() != null ? step.getPropertyName() : "" + step.getIndex())
                    .collect(Collectors.joining("."));
            String choices = failure instanceof InvalidFormatException wrong
                            && wrong.getTargetType().isEnum()
                    ? ": choose from "
                            + Arrays.toString(wrong.getTargetType().getEnumConstants())
                                    .toLowerCase(Locale.ROOT)
                    : "";
            return new DredgeException(
                    ErrorCode.INVALID_REQUEST, "Field '" + field + "' has a value of the wrong type or form" + choices);
        }
        String where = failure.getLocation() == null
                ? ""
                : " at line " + failure.getLocation().getLineNr() + ", column "
                        + failure.getLocation().getColumnNr();
        return new DredgeException(ErrorCode.MALFORMED_JSON, "The body is not the expected JSON object" + where);
    }
}
