package io.dredge.rewrite.format;

/** A range of a file's bytes. */
public record Span(long start, long length) {
    public static final Span NONE = new Span(0, 0);

    public long end() {
        return start + length;
    }

    public boolean isEmpty() {
        return length == 0;
    }

    /** The smallest span that holds both. */
    public Span with(Span other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        long first = Math.min(start, other.start);
        return new Span(first, Math.max(end(), other.end()) - first);
    }
}
