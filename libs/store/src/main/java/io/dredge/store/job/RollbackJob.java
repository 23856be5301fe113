package io.dredge.store.job;

/** The job that stands for a rollback or an undo. It cannot be requested like the others: the API runs it itself. */
public final class RollbackJob {
    public static final String TYPE = "rollback";

    private RollbackJob() {}
}
