package io.dredge.store.audit;

import io.dredge.core.erasure.IdentityFormat;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One link of the audit trail.
 *
 * @param detail a JSON object, as the text that was hashed
 * @param previous the hash of the entry before, and empty for the first
 */
public record AuditEntry(
        long sequence,
        Instant at,
        String actor,
        String action,
        String subject,
        String detail,
        String previous,
        String hash) {

    static AuditEntry after(Link last, Instant at, String actor, String action, String subject, String detail) {
        long sequence = last.sequence() + 1;
        String hash = new AuditEntry(sequence, at, actor, action, subject, detail, last.hash(), "").expectedHash();
        return new AuditEntry(sequence, at, actor, action, subject, detail, last.hash(), hash);
    }

    /** Names an entry, and with it all those before. */
    public record Link(long sequence, String hash) {
        static final Link START = new Link(0, "");
    }

    public Link link() {
        return new Link(sequence, hash);
    }

    /** Each field is hashed by itself first, so that no text can pass from one into the next. */
    String expectedHash() {
        return IdentityFormat.SHA256.apply(
                Stream.of(previous, "" + sequence, "" + at.toEpochMilli(), actor, action, subject, detail)
                        .map(IdentityFormat.SHA256::apply)
                        .collect(Collectors.joining()));
    }
}
