package io.dredge.core.inspection;

import io.dredge.core.compaction.CompactionOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What health and policies read from a table's metadata. No data file is opened. */
public interface Inspectable {
    /** Changes with every commit, and holds none of the table's values. Makes no storage call. */
    String state();

    /** The table's own properties that stand for policy keys. Makes no storage call. */
    List<TablePropertySetting> settings();

    /**
     * Describes the main branch.
     *
     * @param options what the table's scheduled compactions run with
     * @param earlier the memo of an earlier inspection of this table, so that only what is new need be read. It may be
     *     of any age, and other threads may be using it.
     */
    TableInspection inspect(CompactionOptions options, TableInspection.@Nullable Memo earlier);
}
