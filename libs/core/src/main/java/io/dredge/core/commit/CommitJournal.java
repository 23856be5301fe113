package io.dredge.core.commit;

/**
 * Is told what a commit counts before it is sent. If the job's attempt then ends without an answer, the next one asks
 * the table's history whether the commit is there, and counts it if so.
 */
public interface CommitJournal<T> {
    /** @param commit what {@code Versioned.hasCommit} knows the commit by. A later call for the same one replaces this. */
    void committing(String commit, T counts);
}
