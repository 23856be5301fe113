package io.dredge.benchmarks.store;

/** The operations of S3 that the store tells apart. */
public enum RequestKind {
    GET,
    HEAD,
    PUT,
    COPY,
    DELETE,
    BULK_DELETE,
    LIST,
    LIST_UPLOADS,
    START_UPLOAD,
    UPLOAD_PART,
    COMPLETE_UPLOAD,
    ABORT_UPLOAD,
    HEAD_BUCKET,
    GET_VERSIONING,
    UNSUPPORTED;

    static RequestKind of(S3Call call) {
        if (call.has("tagging") || call.has("acl") || call.has("versions") || call.has("versionId")) {
            return UNSUPPORTED;
        }
        return call.key.isEmpty() ? onBucket(call) : onObject(call);
    }

    private static RequestKind onBucket(S3Call call) {
        if (call.has("delete")) {
            return BULK_DELETE;
        }
        if (call.has("versioning")) {
            return GET_VERSIONING;
        }
        if (call.has("uploads")) {
            return LIST_UPLOADS;
        }
        if (call.has("list-type")) {
            return LIST;
        }
        return call.method.equals("HEAD") ? HEAD_BUCKET : UNSUPPORTED;
    }

    private static RequestKind onObject(S3Call call) {
        boolean ofUpload = call.has("uploadId");
        return switch (call.method) {
            case "GET" -> ofUpload ? UNSUPPORTED : GET;
            case "HEAD" -> HEAD;
            case "PUT" -> ofUpload ? UPLOAD_PART : call.header(ObjectRequests.COPY_SOURCE) == null ? PUT : COPY;
            case "POST" -> ofUpload ? COMPLETE_UPLOAD : START_UPLOAD;
            case "DELETE" -> ofUpload ? ABORT_UPLOAD : DELETE;
            default -> UNSUPPORTED;
        };
    }
}
