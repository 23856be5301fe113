package io.dredge.benchmarks.store;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Answers the requests of multipart uploads. */
final class MultipartRequests {
    private static final int MAX_PARTS = 10_000;
    private static final int MIN_PART_SIZE = 5 * 1024 * 1024;

    private record Upload(
            String name, Instant started, Map<String, String> headers, Map<Integer, StoredObject> parts) {}

    private final ObjectRequests objects;
    private final Map<String, Upload> uploads = new ConcurrentHashMap<>();

    MultipartRequests(ObjectRequests objects) {
        this.objects = objects;
    }

    void start(S3Call call) {
        String id = UUID.randomUUID().toString();
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        uploads.put(id, new Upload(call.name(), now, call.objectHeaders(), new ConcurrentHashMap<>()));
        call.answer(result("InitiateMultipartUploadResult", call).add("UploadId", id));
    }

    void addPart(S3Call call) {
        int number = Integer.parseInt(call.parameter("partNumber", "0"));
        if (number < 1 || number > MAX_PARTS) {
            throw new S3Error(400, "InvalidArgument");
        }
        boolean copied = call.header(ObjectRequests.COPY_SOURCE) != null;
        StoredObject part = new StoredObject(copied ? copiedRange(call) : call.body, Instant.now(), Map.of());
        find(call).parts().put(number, part);
        call.answerHeader("ETag", part.tag());
        if (copied) {
            call.copiedBytes = part.content().length;
            call.answer(new Xml("CopyPartResult").add("ETag", part.tag()).add("LastModified", part.modified()));
        }
    }

    void complete(S3Call call) {
        Upload upload = find(call);
        List<String> numbers = Xml.texts(call.body, "PartNumber");
        List<String> tags = Xml.texts(call.body, "ETag");
        List<byte[]> parts = new ArrayList<>();
        for (int i = 0; i < numbers.size(); i++) {
            int number = Integer.parseInt(numbers.get(i));
            StoredObject part = upload.parts().get(number);
            if (part == null || !part.tag().replace("\"", "").equals(tags.get(i).replace("\"", ""))) {
                throw new S3Error(400, "InvalidPart");
            }
            if (i > 0 && number <= Integer.parseInt(numbers.get(i - 1))) {
                throw new S3Error(400, "InvalidPartOrder");
            }
            if (i < numbers.size() - 1 && part.content().length < MIN_PART_SIZE) {
                throw new S3Error(400, "EntityTooSmall");
            }
            parts.add(part.content());
        }
        ByteBuffer whole = ByteBuffer.allocate(
                Math.toIntExact(parts.stream().mapToLong(part -> part.length).sum()));
        parts.forEach(whole::put);
        StoredObject object = new StoredObject(whole.array(), upload.started(), upload.headers());
        objects.store(call, object);
        uploads.remove(call.parameter("uploadId", ""));
        call.answer(result("CompleteMultipartUploadResult", call).add("ETag", object.tag()));
    }

    void abort(S3Call call) {
        find(call);
        uploads.remove(call.parameter("uploadId", ""));
        call.response.setStatus(204);
    }

    /** In one page, since no benchmark leaves a thousand uploads unfinished. */
    void list(S3Call call) {
        Xml result = new Xml("ListMultipartUploadsResult").add("IsTruncated", false);
        uploads.forEach((id, upload) -> {
            if (upload.name().startsWith(call.bucket + "/" + call.parameter("prefix", ""))) {
                result.add(new Xml("Upload")
                        .add("Key", upload.name().substring(call.bucket.length() + 1))
                        .add("UploadId", id)
                        .add("Initiated", upload.started()));
            }
        });
        call.answer(result);
    }

    private byte[] copiedRange(S3Call call) {
        ByteBuffer range =
                ObjectRequests.slice(objects.source(call), call.header(ObjectRequests.COPY_SOURCE + "-range"));
        return Arrays.copyOfRange(range.array(), range.position(), range.limit());
    }

    private Upload find(S3Call call) {
        Upload upload = uploads.get(call.parameter("uploadId", ""));
        if (upload == null || !upload.name().equals(call.name())) {
            throw new S3Error(404, "NoSuchUpload");
        }
        return upload;
    }

    private static Xml result(String root, S3Call call) {
        return new Xml(root).add("Bucket", call.bucket).add("Key", call.key);
    }
}
