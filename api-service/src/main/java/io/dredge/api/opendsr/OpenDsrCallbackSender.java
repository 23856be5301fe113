package io.dredge.api.opendsr;

import io.dredge.api.erasure.ErasureView;
import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.service.events.WorkPoller;
import io.dredge.store.Json;
import io.dredge.store.erasure.OpenDsrStore;
import io.dredge.store.erasure.OpenDsrStore.Callback;
import io.dredge.store.work.WorkKind;
import jakarta.annotation.PostConstruct;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** Tells controllers of each status, in order and at least once. It follows no redirect, which could leave the list. */
@Component
record OpenDsrCallbackSender(
        OpenDsrStore callbacks,
        SubjectRequestService requests,
        OpenDsrSigner signer,
        OpenDsrProperties properties,
        WorkPoller poller) {
    private static final Logger LOG = LoggerFactory.getLogger(OpenDsrCallbackSender.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    /** At an hour apart for the most part, this is about a week. */
    private static final int MOST_FAILURES = 180;

    private static final Supplier<HttpClient> HTTP = SingletonSupplier.of(() -> HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build());

    @PostConstruct
    void subscribe() {
        poller.subscribe(WorkKind.CALLBACKS, this::sendDue);
    }

    private void sendDue() {
        for (List<Callback> due = callbacks.claimCallbacks(); !due.isEmpty(); due = callbacks.claimCallbacks()) {
            ParallelCalls.forEach(due, this::send);
        }
    }

    private void send(Callback due) {
        ErasureView erasure = requests.require(due.request());
        String now = OpenDsrStatuses.of(erasure);
        // A status that has already passed is told all the same.
        String status = due.told() == null
                ? OpenDsrStatuses.PENDING
                : due.told().equals(OpenDsrStatuses.PENDING) && now.equals(OpenDsrStatuses.COMPLETED)
                        ? OpenDsrStatuses.IN_PROGRESS
                        : now;
        byte[] body = Json.MAPPER.writeValueAsBytes(
                OpenDsrStatuses.status(due.request(), erasure, status).put("status_callback_url", due.url()));
        boolean accepted = properties.allowsCallbackTo(due.url()) && post(due.url(), body);
        if (accepted
                ? List.of(OpenDsrStatuses.COMPLETED, OpenDsrStatuses.CANCELLED).contains(status)
                : due.failures() >= MOST_FAILURES) {
            callbacks.remove(due);
        } else if (accepted) {
            callbacks.markTold(due, status);
        } else {
            int time = due.failures() + 1;
            LOG.warn("A callback for the OpenDSR request {} failed, for the time number {}", due.request(), time);
            callbacks.retryLater(due);
        }
    }

    private boolean post(String url, byte[] body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(body));
        signer.headersFor(body).forEach(request::header);
        try {
            HttpResponse<InputStream> answer =
                    HTTP.get().send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
            answer.body().close();
            return answer.statusCode() / 100 == 2;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
