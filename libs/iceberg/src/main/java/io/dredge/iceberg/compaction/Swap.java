package io.dredge.iceberg.compaction;

/** A group's files, and those that are to replace them. */
record Swap(GroupInputs inputs, GroupOutputs outputs) {}
