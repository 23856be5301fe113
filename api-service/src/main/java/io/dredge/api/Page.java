package io.dredge.api;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Part of a list. A page with fewer than {@code size} items is the last. */
public record Page<T>(List<T> items, int page, int size) {
    private static final int USUAL_SIZE = 50;
    private static final int LARGEST = 1_000;

    /** The query parameters that pick a page. */
    public record Request(@Nullable Integer page, @Nullable Integer size) {
        public int limit() {
            int limit = Objects.requireNonNullElse(size, USUAL_SIZE);
            if (number() < 0 || limit < 1 || limit > LARGEST) {
                throw new DredgeException(
                        ErrorCode.INVALID_REQUEST, "'page' starts at 0, and 'size' is from 1 to " + LARGEST);
            }
            return limit;
        }

        public long offset() {
            return (long) number() * limit();
        }

        public <T> Page<T> of(List<T> items) {
            return new Page<>(items, number(), limit());
        }

        public <T> Page<T> cut(Stream<T> all) {
            return of(all.skip(offset()).limit(limit()).toList());
        }

        private int number() {
            return Objects.requireNonNullElse(page, 0);
        }
    }
}
