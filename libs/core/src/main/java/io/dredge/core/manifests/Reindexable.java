package io.dredge.core.manifests;

import io.dredge.core.commit.CommitJournal;
import java.util.List;

/** What rewriting manifests needs of a table. */
public interface Reindexable {
    /** For a format that has no manifests: the job finds nothing to do. */
    Reindexable NONE = new Reindexable() {
        @Override
        public long targetBytes() {
            return Long.MAX_VALUE;
        }

        @Override
        public List<ManifestSummary> list() {
            return List.of();
        }

        @Override
        public int rewrite(List<List<ManifestSummary>> groups, CommitJournal<Integer> journal) {
            return 0;
        }
    };

    /** The size that the table wants its manifests to have. */
    long targetBytes();

    /** The manifests of the main branch. */
    List<ManifestSummary> list();

    /** Joins each group's manifests, ordered by partition, in one commit, and says how many they became. */
    int rewrite(List<List<ManifestSummary>> groups, CommitJournal<Integer> journal);
}
