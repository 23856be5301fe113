package io.dredge.iceberg.compaction;

import io.dredge.iceberg.files.WrittenFile;
import java.util.List;

/**
 * What a group was rewritten to.
 *
 * @param files in row order
 * @param millis how long the rewrite took
 */
record GroupOutputs(List<WrittenFile> files, RewrittenRowPositions places, long millis) {}
