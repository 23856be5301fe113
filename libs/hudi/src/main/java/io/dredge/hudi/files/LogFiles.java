package io.dredge.hudi.files;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.hudi.client.HudiExceptionTranslator;
import io.dredge.hudi.state.HudiFileSlice;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.storage.StoredFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HoodieLogBlockType;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/** Reads the blocks of log files. A block's content is read only when it is asked for. */
public final class LogFiles {
    private LogFiles() {}

    /** Every block, committed or not. */
    public static List<HoodieLogBlock> blocks(HoodieStorage storage, String location, long size) {
        return HudiExceptionTranslator.get(location, () -> {
            List<HoodieLogBlock> blocks = new ArrayList<>();
            if (size > 0) {
                try (HoodieLogFormat.Reader reader =
                        HoodieLogFormat.newReader(storage, new HoodieLogFile(new StoragePath(location), size), null)) {
                    reader.forEachRemaining(blocks::add);
                }
            }
            return blocks;
        });
    }

    /** The data and delete blocks that a reader of the slice applies, in order. */
    public static List<HoodieLogBlock> committedBlocks(HudiTableState table, HudiFileSlice slice) {
        Map<String, List<HoodieLogBlock>> byInstant = new LinkedHashMap<>();
        for (HudiFileSlice.Part log : slice.logs()) {
            String location = table.location(slice, log);
            requireWhole(table, location, log);
            for (HoodieLogBlock block : blocks(table.meta().getStorage(), location, log.size())) {
                String instant = block.getLogBlockHeader().get(HeaderMetadataType.INSTANT_TIME);
                if (block.getBlockType() == HoodieLogBlockType.COMMAND_BLOCK) {
                    byInstant.remove(block.getLogBlockHeader().get(HeaderMetadataType.TARGET_INSTANT_TIME));
                } else if (block.getBlockType() == HoodieLogBlockType.CORRUPT_BLOCK && table.isModern()) {
                    // Hudi's readers pass over it, and a compaction that did so would lose its rows for good.
                    throw new DredgeException(
                            ErrorCode.CORRUPT_FILE, location + " is committed, but holds a damaged block");
                } else if (block.isDataOrDeleteBlock() && instant != null && table.isCommitted(instant)) {
                    byInstant
                            .computeIfAbsent(instant, first -> new ArrayList<>())
                            .add(block);
                }
            }
        }
        return byInstant.values().stream().flatMap(List::stream).toList();
    }

    /** Gives each row of a data block, under the schema that it was written with. */
    public static void forEachRow(HoodieDataBlock block, Consumer<GenericRecord> action) {
        try (ClosableIterator<HoodieRecord<IndexedRecord>> rows =
                block.getRecordIterator(HoodieRecord.HoodieRecordType.AVRO)) {
            rows.forEachRemaining(row -> action.accept((GenericRecord) row.getData()));
        }
    }

    private static void requireWhole(HudiTableState table, String location, HudiFileSlice.Part log) {
        long size = table.storage()
                .stat(location)
                .map(StoredFile::size)
                .orElseThrow(() -> new DredgeException(ErrorCode.FILE_NOT_FOUND, location + " does not exist"));
        if (size < log.size()) {
            throw new DredgeException(
                    ErrorCode.CORRUPT_FILE, location + " has " + size + " bytes, but the table lists " + log.size());
        }
    }
}
