package io.dredge.store.table;

import io.dredge.tables.TurnState;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whose turn it is on a table, as every coordinator sees it. Times are PostgreSQL's, in milliseconds.
 *
 * @param request maintenance that is waiting for a turn
 * @param rhythms the applications that changed rows lately, the latest first
 * @param racingUntil until when row-level writers count as overlapping, because two of them met in the queue
 * @param blockedUntil until when health says that maintenance waits for the writers
 */
public record TableTurns(
        @Nullable Hold hold,
        @Nullable Request request,
        List<WriterActivity> rhythms,
        long racingUntil,
        long blockedUntil) {
    private static final int MOST_TRACKED_WRITERS = 16;
    private static final long REQUEST_LIFE = 4_000;
    private static final long BLOCKED_LIFE = 3_600_000;

    /**
     * @param forRetry it ends with the holder's commit; any other hold is released
     * @param writerWaits a writer's answer is kept back until this hold ends
     */
    public record Hold(List<String> holders, long until, boolean forRetry, boolean writerWaits) {}

    public record Request(String id, boolean behindWriters, long aliveUntil) {}

    public TableTurns {
        rhythms = List.copyOf(Objects.requireNonNullElse(rhythms, List.of()));
    }

    /** Without what has run out. */
    public TableTurns at(long now) {
        return new TableTurns(
                hold != null && hold.until() > now ? hold : null,
                request != null && request.aliveUntil() > now ? request : null,
                rhythms.stream().filter(rhythm -> !rhythm.isForgotten(now)).toList(),
                racingUntil,
                blockedUntil);
    }

    public boolean isHeldFor(@Nullable String writer) {
        return hold != null && writer != null && hold.holders().contains(writer);
    }

    public TableTurns locked(String holder, long until) {
        return with(new Hold(List.of(holder), until, false, false), request);
    }

    public TableTurns heldForRetry(List<String> writers, long until) {
        return with(new Hold(writers, until, true, false), request);
    }

    public TableTurns released(String holder) {
        return with(
                isHeldFor(holder) ? null : hold, request != null && request.id().equals(holder) ? null : request);
    }

    /** Notes or renews a request, and grants it if that harms nobody. One request is served at a time. */
    public TableTurns asked(String id, boolean behindWriters, long now, long length) {
        if (isHeldFor(id) || (request != null && !request.id().equals(id))) {
            return this;
        }
        boolean fresh = request != null && request.aliveUntil() - now > REQUEST_LIFE / 2;
        return (fresh ? this : with(hold, new Request(id, behindWriters, now + REQUEST_LIFE))).offered(now, length);
    }

    /** Gives a free table to waiting maintenance, unless a statement may be running that it would break. */
    public TableTurns offered(long now, long length) {
        return hold == null && request != null && (!request.behindWriters() || busyWriters(now) == 0)
                ? granted(request, now + length, false)
                : this;
    }

    /** A row-level writer's statement ends. The moment before it hears so is the one in which it has none running. */
    public TableTurns statementEnded(String writer, long now, long firstPatience, long length) {
        WriterActivity own = rhythms.stream()
                .filter(rhythm -> rhythm.writer().equals(writer))
                .findFirst()
                .map(rhythm -> rhythm.committed(now))
                .orElse(new WriterActivity(writer, now, firstPatience, 0, false));
        List<WriterActivity> others = rhythms.stream()
                .filter(rhythm -> !rhythm.writer().equals(writer))
                .toList();
        List<WriterActivity> all = Stream.concat(Stream.of(own), others.stream())
                .limit(MOST_TRACKED_WRITERS)
                .toList();
        TableTurns next = new TableTurns(hold, request, all, racingUntil, blockedUntil);
        if (hold != null || request == null || !request.behindWriters()) {
            return next;
        }
        return now < racingUntil || others.stream().anyMatch(rhythm -> rhythm.mayBeInStatement(now))
                ? new TableTurns(null, request, all, racingUntil, now + BLOCKED_LIFE)
                : next.granted(request, now + length, true);
    }

    /** Two row-level commits met, which shows an overlap even between threads of one application. */
    public TableTurns raced(long now) {
        long patience =
                rhythms.stream().mapToLong(WriterActivity::patience).findFirst().orElse(0);
        return new TableTurns(hold, request, rhythms, now + patience, blockedUntil);
    }

    public TableTurns scanned(String writer, long now) {
        List<WriterActivity> all = rhythms.stream()
                .map(rhythm -> rhythm.writer().equals(writer) ? rhythm.scanned(now) : rhythm)
                .toList();
        return new TableTurns(hold, request, all, racingUntil, blockedUntil);
    }

    public TurnState stateOf(String id, long now) {
        if (hold != null && isHeldFor(id)) {
            return hold.writerWaits() ? TurnState.GRANTED_BEHIND_WRITER : TurnState.GRANTED;
        }
        boolean overlapping = request != null
                && request.behindWriters()
                && now < blockedUntil
                && (now < racingUntil || busyWriters(now) > 1);
        return overlapping ? TurnState.OVERLAPPING : TurnState.WAITING;
    }

    private long busyWriters(long now) {
        return rhythms.stream().filter(rhythm -> rhythm.mayBeInStatement(now)).count();
    }

    private TableTurns granted(Request served, long until, boolean writerWaits) {
        return new TableTurns(
                new Hold(List.of(served.id()), until, false, writerWaits),
                null,
                rhythms,
                racingUntil,
                served.behindWriters() ? 0 : blockedUntil);
    }

    private TableTurns with(@Nullable Hold nextHold, @Nullable Request nextRequest) {
        return new TableTurns(nextHold, nextRequest, rhythms, racingUntil, blockedUntil);
    }
}
