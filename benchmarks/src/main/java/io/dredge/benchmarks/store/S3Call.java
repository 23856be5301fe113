package io.dredge.benchmarks.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;

/** One path-style request, and the answer that is being put together for it. */
final class S3Call {
    final String method;
    final String bucket;
    final String key;
    final byte[] body;
    final Response response;
    ByteBuffer answer = ByteBuffer.allocate(0);
    /** What the request copied within the store, which takes time too. */
    long copiedBytes;

    private final HttpFields headers;
    private final Fields query;

    S3Call(Request request, Response response) throws IOException {
        this.response = response;
        method = request.getMethod();
        headers = request.getHeaders();
        query = Request.extractQueryParameters(request, UTF_8);
        String[] path = decode(request.getHttpURI().getPath()).split("/", 3);
        bucket = path[1];
        key = path.length > 2 ? path[2] : "";
        body = method.equals("PUT") || method.equals("POST") ? readBody(request) : new byte[0];
    }

    static String decode(String path) {
        return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
    }

    /** The bucket and the key, by which objects are stored. */
    String name() {
        return bucket + "/" + key;
    }

    boolean has(String parameter) {
        return query.get(parameter) != null;
    }

    String parameter(String name, String otherwise) {
        return Objects.requireNonNullElse(query.getValue(name), otherwise);
    }

    @Nullable
    String header(String name) {
        return headers.get(name);
    }

    Map<String, String> objectHeaders() {
        Map<String, String> kept = new HashMap<>();
        for (HttpField header : headers) {
            if (header.is("Content-Type") || header.getLowerCaseName().startsWith("x-amz-meta-")) {
                kept.put(header.getLowerCaseName(), header.getValue());
            }
        }
        return Map.copyOf(kept);
    }

    void answerHeader(String name, String value) {
        response.getHeaders().put(name, value);
    }

    void answer(Xml document) {
        answerHeader("Content-Type", "application/xml");
        answer = ByteBuffer.wrap(document.bytes());
    }

    /** An {@code aws-chunked} body has a line with a size before each chunk, and trailers after the last. */
    private byte[] readBody(Request request) throws IOException {
        long decodedLength = headers.getLongField("x-amz-decoded-content-length");
        InputStream in = new BufferedInputStream(Content.Source.asInputStream(request), 512);
        byte[] content =
                new byte[Math.toIntExact(decodedLength < 0 ? Math.max(0, request.getLength()) : decodedLength)];
        for (int filled = 0; filled < content.length; ) {
            int size = decodedLength < 0 ? content.length : chunkSize(in);
            if (size == 0 || in.readNBytes(content, filled, size) < size) {
                throw new EOFException("The body ended early");
            }
            filled += size;
        }
        in.readAllBytes();
        return content;
    }

    private static int chunkSize(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n' || line.isEmpty(); next = in.read()) {
            if (next < 0) {
                return 0;
            }
            if (next > ' ') {
                line.append((char) next);
            }
        }
        int extension = line.indexOf(";");
        return Integer.parseInt(line, 0, extension < 0 ? line.length() : extension, 16);
    }
}
