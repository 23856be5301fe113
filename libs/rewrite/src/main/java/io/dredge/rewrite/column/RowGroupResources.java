package io.dredge.rewrite.column;

import io.dredge.rewrite.resources.LargePagePermit;
import io.dredge.rewrite.resources.MemoryArena;
import io.dredge.rewrite.resources.TaskGroup;

/** The memory and threads that the writers of one row group draw on. The memory lasts until the group is written. */
public record RowGroupResources(MemoryArena arena, TaskGroup taskGroup, LargePagePermit largePages) {}
