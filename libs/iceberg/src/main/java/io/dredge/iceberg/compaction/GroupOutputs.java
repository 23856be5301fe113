package io.dredge.iceberg.compaction;

import java.util.List;

/** What a group was rewritten to. The files are in row order. */
record GroupOutputs(List<WrittenFile> files, RowPlaces places) {}
