package io.dredge.iceberg.compaction;

import io.dredge.iceberg.catalog.IcebergContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ContentFileUtil;

/** Lists a branch's data files with the deletes that readers apply to them. */
final class BranchScans {
    private BranchScans() {}

    static void forEachFile(
            IcebergContext context,
            TableMetadata table,
            String branch,
            Expression filter,
            Consumer<FileScanTask> files) {
        BaseTable frozen = new BaseTable(
                new StaticTableOperations(table, context.backend().io(), null),
                context.ref().id(),
                report -> {});
        // Unless residuals are ignored, the filter also hides deletes of the rows that it does not match.
        try (CloseableIterable<FileScanTask> tasks =
                frozen.newScan().useRef(branch).filter(filter).ignoreResiduals().planFiles()) {
            tasks.forEach(files);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Position deletes that may be for any file of their partition. */
    static boolean coversPartition(DeleteFile deletes) {
        return deletes.content() == FileContent.POSITION_DELETES && !ContentFileUtil.isFileScoped(deletes);
    }

    /** Readers apply old position deletes to a compacted file, though they cannot name a file that came after them. */
    static boolean predates(DeleteFile deletes, DataFile file) {
        return deletes.fileSequenceNumber() != null
                && file.fileSequenceNumber() != null
                && deletes.fileSequenceNumber() < file.fileSequenceNumber()
                && coversPartition(deletes);
    }
}
