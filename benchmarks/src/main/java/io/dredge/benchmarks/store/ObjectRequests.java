package io.dredge.benchmarks.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/** Answers the requests that read, write and delete whole objects. */
record ObjectRequests(ConcurrentNavigableMap<String, StoredObject> objects) {
    static final String COPY_SOURCE = "x-amz-copy-source";
    private static final int MAX_KEY_BYTES = 1024;
    private static final int MAX_DELETES = 1000;

    /** Also answers HEAD. */
    void get(S3Call call) {
        StoredObject object = find(call.name());
        requireTag(object, call.header("If-Match"));
        String range = call.header("Range");
        ByteBuffer content = slice(object, range);
        if (range != null) {
            call.response.setStatus(206);
            call.answerHeader(
                    "Content-Range",
                    "bytes " + content.position() + "-" + (content.limit() - 1) + "/" + content.capacity());
        }
        object.headers().forEach(call::answerHeader);
        call.answerHeader("ETag", object.tag());
        call.response.getHeaders().putDate("Last-Modified", object.modified().toEpochMilli());
        call.answer = content;
    }

    void put(S3Call call) {
        StoredObject object = new StoredObject(call.body, Instant.now(), call.objectHeaders());
        store(call, object);
        call.answerHeader("ETag", object.tag());
    }

    void copy(S3Call call) {
        StoredObject source = source(call);
        boolean replace = "REPLACE".equals(call.header("x-amz-metadata-directive"));
        StoredObject copy =
                new StoredObject(source.content(), Instant.now(), replace ? call.objectHeaders() : source.headers());
        store(call, copy);
        call.copiedBytes = source.content().length;
        call.answer(new Xml("CopyObjectResult").add("ETag", copy.tag()).add("LastModified", copy.modified()));
    }

    void delete(S3Call call) {
        objects.remove(call.name());
        call.response.setStatus(204);
    }

    void deleteMany(S3Call call) {
        List<String> keys = Xml.texts(call.body, "Key");
        if (keys.isEmpty() || keys.size() > MAX_DELETES) {
            throw new S3Error(400, "MalformedXML");
        }
        boolean quiet = Xml.texts(call.body, "Quiet").contains("true");
        Xml result = new Xml("DeleteResult");
        for (String key : keys) {
            objects.remove(call.bucket + "/" + key);
            if (!quiet) {
                result.add(new Xml("Deleted").add("Key", key));
            }
        }
        call.answer(result);
    }

    /** Stores the object if the request's conditions hold. */
    void store(S3Call call, StoredObject object) {
        if (call.key.getBytes(UTF_8).length > MAX_KEY_BYTES) {
            throw new S3Error(400, "KeyTooLongError");
        }
        String expected = call.header("If-Match");
        objects.compute(call.name(), (name, present) -> {
            if (present == null && expected != null) {
                throw new S3Error(404, "NoSuchKey");
            }
            if (present != null) {
                if (call.header("If-None-Match") != null) {
                    throw new S3Error(412, "PreconditionFailed");
                }
                requireTag(present, expected);
            }
            return object;
        });
    }

    StoredObject source(S3Call call) {
        String name = S3Call.decode(Objects.requireNonNull(call.header(COPY_SOURCE)));
        StoredObject source = find(name.startsWith("/") ? name.substring(1) : name);
        requireTag(source, call.header(COPY_SOURCE + "-if-match"));
        return source;
    }

    StoredObject find(String name) {
        StoredObject object = objects.get(name);
        if (object == null) {
            throw new S3Error(404, "NoSuchKey");
        }
        return object;
    }

    /** A range is {@code bytes=first-last}, {@code bytes=first-} or {@code bytes=-count}. */
    static ByteBuffer slice(StoredObject object, @Nullable String range) {
        ByteBuffer content = ByteBuffer.wrap(object.content());
        if (range == null) {
            return content;
        }
        String[] ends = range.substring("bytes=".length()).split("-", -1);
        int size = content.capacity();
        long first = ends[0].isEmpty() ? Math.max(0, size - Long.parseLong(ends[1])) : Long.parseLong(ends[0]);
        long last = ends[0].isEmpty() || ends[1].isEmpty() ? size - 1 : Math.min(size - 1, Long.parseLong(ends[1]));
        if (first > last) {
            throw new S3Error(416, "InvalidRange");
        }
        return content.limit((int) last + 1).position((int) first);
    }

    private static void requireTag(StoredObject object, @Nullable String expected) {
        if (expected != null && !object.tag().equals(expected.startsWith("\"") ? expected : '"' + expected + '"')) {
            throw new S3Error(412, "PreconditionFailed");
        }
    }
}
