package io.dredge.hudi.commit;

import io.dredge.hudi.files.BaseFile;
import io.dredge.hudi.files.RowSelection;
import io.dredge.hudi.state.HudiTableState;
import java.util.List;

/**
 * A base file that waits for its commit, and what that commit changes in the record index. The client would compare
 * base files to find that out, and so miss what log files have changed.
 *
 * @param leavingKeys these leave the table, unless they arrive in a file of the same commit
 */
public record RewrittenFile(BaseFile file, List<String> leavingKeys, List<String> arrivingKeys) {
    /** A file whose other rows stay where the index has them. */
    public static RewrittenFile without(HudiTableState table, BaseFile file, List<RowSelection> removed) {
        return new RewrittenFile(file, RecordIndexChanges.keysOf(table, removed), List.of());
    }
}
