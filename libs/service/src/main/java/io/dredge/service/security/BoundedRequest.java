package io.dredge.service.security;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.units.DataSize;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;

/** Holds a body of undeclared length to its route's limit. */
final class BoundedRequest extends HttpServletRequestWrapper {
    private final DataSize limit;
    private long consumed;

    BoundedRequest(HttpServletRequest request, DataSize limit) {
        super(request);
        this.limit = limit;
    }

    static DredgeException tooLarge(DataSize limit) {
        return new DredgeException(ErrorCode.TOO_LARGE, "The request's body is larger than the limit of " + limit);
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
        ServletInputStream body = super.getInputStream();
        return new ServletInputStream() {
            @Override
            public int read() throws IOException {
                int value = body.read();
                count(value < 0 ? 0 : 1);
                return value;
            }

            @Override
            public int read(byte[] into, int at, int length) throws IOException {
                int read = body.read(into, at, length);
                count(Math.max(read, 0));
                return read;
            }

            @Override
            public boolean isFinished() {
                return body.isFinished();
            }

            @Override
            public boolean isReady() {
                return body.isReady();
            }

            @Override
            public void setReadListener(ReadListener listener) {
                body.setReadListener(listener);
            }
        };
    }

    private void count(int bytes) {
        consumed += bytes;
        if (consumed > limit.bytes()) {
            throw tooLarge(limit);
        }
    }
}
