package io.dredge.rewrite.column;

import io.dredge.rewrite.resources.Arena;
import io.dredge.rewrite.resources.Crew;

/** The memory and threads that the writers of one row group draw on. The memory lasts until the group is written. */
public record Workspace(Arena arena, Crew crew) {}
