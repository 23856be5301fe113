package io.dredge.store.table;

/**
 * What is known of one application that changes rows. Times are in milliseconds.
 *
 * @param patience how long after {@code committedAt} its next commit is still expected
 * @param pause how long it rested before its last statement; 0 unless it reports its scans
 * @param reading it has reported a scan since it committed
 */
public record WriterActivity(String writer, long committedAt, long patience, long pause, boolean reading) {
    private static final long LEAST_PATIENCE = 5_000;
    private static final long MOST_PATIENCE = 600_000;
    /** A scan is reported after its statement has begun, so a short pause may be none at all. */
    private static final long SHORTEST_PAUSE = 10_000;

    WriterActivity committed(long now) {
        // It falls slowly, so that a few quick statements do not hide the slow ones.
        long next = Math.max(3 * (now - committedAt), patience * 3 / 4);
        return new WriterActivity(
                writer, now, Math.min(MOST_PATIENCE, Math.max(LEAST_PATIENCE, next)), reading ? pause : 0, false);
    }

    WriterActivity scanned(long now) {
        return reading ? this : new WriterActivity(writer, committedAt, patience, now - committedAt, true);
    }

    boolean mayBeInStatement(long now) {
        boolean resting = !reading && pause >= SHORTEST_PAUSE && now < committedAt + pause / 2;
        return now < committedAt + patience && !resting;
    }

    boolean isForgotten(long now) {
        return now > committedAt + MOST_PATIENCE;
    }
}
