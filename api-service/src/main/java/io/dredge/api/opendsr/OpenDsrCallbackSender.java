package io.dredge.api.opendsr;

import io.dredge.api.erasure.ErasureView;
import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.store.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** Tells controllers of each status, in order and at least once. It follows no redirect, which could leave the list. */
@Component
class OpenDsrCallbackSender {
    private static final Logger LOG = LoggerFactory.getLogger(OpenDsrCallbackSender.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    /** At an hour apart for the most part, this is about a week. */
    private static final int MOST_FAILURES = 180;

    private final JdbcClient jdbc;
    private final SubjectRequestStore requests;
    private final OpenDsrSigner signer;
    private final Secrets secrets;
    private final OpenDsrProperties properties;
    private final Supplier<HttpClient> http = SingletonSupplier.of(() -> HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build());

    private record Due(
            long id, UUID request, String url, @Nullable String told, int failures) {}

    OpenDsrCallbackSender(
            JdbcClient jdbc,
            SubjectRequestStore requests,
            OpenDsrSigner signer,
            Secrets secrets,
            OpenDsrProperties properties) {
        this.jdbc = jdbc;
        this.requests = requests;
        this.signer = signer;
        this.secrets = secrets;
        this.properties = properties;
    }

    @Scheduled(initialDelay = 1_000, fixedDelay = 1_000)
    void sendDue() {
        for (List<Due> due = claim(); !due.isEmpty(); due = claim()) {
            ParallelCalls.forEach(due, this::send);
        }
    }

    /** A claim lapses, so another replica sends what this one could not. */
    private List<Due> claim() {
        return jdbc.sql("""
                        update opendsr_callback set not_before = now() + interval '2 minutes' where id in (
                            select c.id from opendsr_callback c join opendsr_request using (subject_request_id)
                                join erasure e on e.id = erasure_id
                            where c.not_before <= now() and (told is null or e.finished_at is not null
                                or (told = 'pending' and e.status <> 'PENDING'))
                            order by c.not_before limit 16 for update of c skip locked)
                        returning id, subject_request_id, url, told, failures""")
                .query((row, number) -> new Due(
                        row.getLong(1),
                        row.getObject(2, UUID.class),
                        secrets.openJson(row.getBytes(3), String.class),
                        row.getString(4),
                        row.getInt(5)))
                .list();
    }

    private void send(Due due) {
        ErasureView erasure = requests.require(due.request());
        String now = OpenDsrStatuses.of(erasure);
        // A status that has already passed is told all the same.
        String status = due.told() == null
                ? OpenDsrStatuses.PENDING
                : due.told().equals(OpenDsrStatuses.PENDING) && now.equals(OpenDsrStatuses.COMPLETED)
                        ? OpenDsrStatuses.IN_PROGRESS
                        : now;
        byte[] body = SubjectRequest.JSON.writeValueAsBytes(
                OpenDsrStatuses.status(due.request(), erasure, status).put("status_callback_url", due.url()));
        boolean accepted = properties.allowsCallbackTo(due.url()) && post(due.url(), body);
        if (accepted
                ? List.of(OpenDsrStatuses.COMPLETED, OpenDsrStatuses.CANCELLED).contains(status)
                : due.failures() >= MOST_FAILURES) {
            jdbc.sql("delete from opendsr_callback where id = ?")
                    .param(due.id())
                    .update();
        } else if (accepted) {
            jdbc.sql("update opendsr_callback set told = ?, failures = 0, not_before = now() where id = ?")
                    .params(status, due.id())
                    .update();
        } else {
            LOG.warn(
                    "A callback for the OpenDSR request {} failed, for the time number {}",
                    due.request(),
                    due.failures() + 1);
            jdbc.sql("update opendsr_callback set failures = failures + 1,"
                            + " not_before = now() + make_interval(secs => least(3600, 2 ^ failures)) where id = ?")
                    .param(due.id())
                    .update();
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
                    http.get().send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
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
