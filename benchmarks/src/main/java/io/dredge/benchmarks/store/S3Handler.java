package io.dredge.benchmarks.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Delays, answers and records each request, on a thread of its own. */
final class S3Handler extends Handler.Abstract {
    private static final double NANOS_PER_BYTE = 1e9 / 80e6;
    private static final int WRITE_SIZE = 256 * 1024;

    private final ObjectRequests objects;
    private final ListRequests listings;
    private final MultipartRequests uploads;
    private final Queue<RequestTrace.Entry> answered = new ConcurrentLinkedQueue<>();
    private volatile Duration latency = Duration.ZERO;

    S3Handler(ConcurrentNavigableMap<String, StoredObject> stored) {
        objects = new ObjectRequests(stored);
        listings = new ListRequests(stored);
        uploads = new MultipartRequests(objects);
    }

    /** Zero also lifts the limit on a connection's speed. */
    void setLatency(Duration latency) {
        this.latency = latency;
    }

    RequestTrace takeTrace() {
        List<RequestTrace.Entry> taken = new ArrayList<>();
        for (RequestTrace.Entry entry = answered.poll(); entry != null; entry = answered.poll()) {
            taken.add(entry);
        }
        return new RequestTrace(taken);
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws IOException {
        long start = System.nanoTime();
        long delay = latency.toNanos();
        double nanosPerByte = delay == 0 ? 0 : NANOS_PER_BYTE;
        S3Call call = new S3Call(request, response);
        RequestKind kind = RequestKind.of(call);
        long firstByte = start + delay + (long) (call.body.length * nanosPerByte);
        // The request takes effect half-way, and the store's own work is part of the latency.
        waitUntil(firstByte - delay / 2);
        response.setStatus(200);
        try {
            dispatch(kind, call);
        } catch (S3Error e) {
            response.setStatus(e.status);
            call.answer(e.document());
        }
        firstByte += (long) (call.copiedBytes * nanosPerByte);
        response.getHeaders().put("Content-Length", call.answer.remaining());
        ByteBuffer answer = call.method.equals("HEAD") ? ByteBuffer.allocate(0) : call.answer.slice();
        int sent = 0;
        try {
            while (answer.capacity() - sent > WRITE_SIZE) {
                waitUntil(firstByte + (long) ((sent + WRITE_SIZE) * nanosPerByte));
                Content.Sink.write(response, false, answer.slice(sent, WRITE_SIZE));
                sent += WRITE_SIZE;
            }
            waitUntil(firstByte + (long) (answer.capacity() * nanosPerByte));
        } catch (IOException abandoned) {
            record(kind, call, sent, start);
            callback.failed(abandoned);
            return true;
        }
        // A client that has its answer finds the request in the trace.
        record(kind, call, answer.capacity(), start);
        response.write(true, answer.position(sent), callback);
        return true;
    }

    private void dispatch(RequestKind kind, S3Call call) {
        switch (kind) {
            case GET, HEAD -> objects.get(call);
            case PUT -> objects.put(call);
            case COPY -> objects.copy(call);
            case DELETE -> objects.delete(call);
            case BULK_DELETE -> objects.deleteMany(call);
            case LIST -> listings.list(call);
            case LIST_UPLOADS -> uploads.list(call);
            case START_UPLOAD -> uploads.start(call);
            case UPLOAD_PART -> uploads.addPart(call);
            case COMPLETE_UPLOAD -> uploads.complete(call);
            case ABORT_UPLOAD -> uploads.abort(call);
            case HEAD_BUCKET -> call.answerHeader("x-amz-bucket-region", SlowStore.REGION);
            case GET_VERSIONING -> call.answer(new Xml("VersioningConfiguration"));
            case UNSUPPORTED -> throw new S3Error(501, "NotImplemented");
        }
    }

    private void record(RequestKind kind, S3Call call, long sent, long start) {
        answered.add(new RequestTrace.Entry(
                kind,
                call.name() + call.parameter("prefix", ""),
                call.response.getStatus(),
                call.body.length + sent,
                start,
                System.nanoTime()));
    }

    private static void waitUntil(long time) {
        for (long left = time - System.nanoTime(); left > 0; left = time - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
