package io.dredge.iceberg.compaction;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.files.DataEntry;
import io.dredge.iceberg.files.ParquetLayout;
import io.dredge.iceberg.files.RowCopy;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.model.MergeRequest;
import io.dredge.rewrite.model.ReaderDialect;
import io.dredge.rewrite.model.RewriteInput;
import io.dredge.rewrite.model.RewriteResult;
import io.dredge.rewrite.model.RowOrder;
import io.dredge.rewrite.model.WriteOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Has the engine merge a group's files. A file that it cannot read is first copied row by row into a local Parquet
 * file, with every row in its place, so that deletes and sorting work on it as on any other.
 */
final class PageMerge {
    private final RewriteEngine engine;

    private final RowCopy rowCopy;
    private final ParquetLayout layout;
    private final List<DataEntry> files;
    private final List<RoaringBitmap> removed;
    private final Path spill;
    private final Map<Integer, RewriteInput> copies = new HashMap<>();

    PageMerge(RowCopy rowCopy, List<DataEntry> files, List<RoaringBitmap> removed, Path spill) {
        engine = new RewriteEngine(rowCopy.storage());
        this.rowCopy = rowCopy;
        layout = rowCopy.layout();
        this.files = files;
        this.removed = removed;
        this.spill = spill;
    }

    RewriteResult run(WriteOptions options, @Nullable RowOrder order, IntFunction<String> outputs) {
        boolean variants = layout.hasVariant();
        copy(file -> file.format() != FileFormat.PARQUET || (variants && isShredded(file)));
        try {
            return merge(options, order, outputs);
        } catch (DredgeException e) {
            if (e.code() != ErrorCode.UNSUPPORTED || copies.size() == files.size()) {
                throw e;
            }
            copy(file -> true);
            return merge(options, order, outputs);
        }
    }

    /** The size of the files that were copied row by row. */
    long rowPathBytes() {
        return copies.keySet().stream()
                .mapToLong(input -> files.get(input).size())
                .sum();
    }

    private RewriteResult merge(WriteOptions options, @Nullable RowOrder order, IntFunction<String> outputs) {
        List<RewriteInput> inputs = new ArrayList<>();
        for (int input = 0; input < files.size(); input++) {
            DataEntry file = files.get(input);
            RewriteInput copy = copies.get(input);
            inputs.add(
                    copy != null
                            ? copy
                            : new RewriteInput(file.location(), file.size(), removed.get(input), layout.fills(file)));
        }
        MergeRequest merge = MergeRequest.of(inputs, layout.messageType(), options, outputs)
                .withNameMapping(layout::withIds)
                .readingAs(ReaderDialect.ICEBERG);
        RewriteResult result =
                engine.merge(order == null ? merge : merge.orderedBy(order).spillingTo(spill));
        for (int input = 0; input < files.size(); input++) {
            files.get(input).requireRows(result.inputRows().get(input));
        }
        return result;
    }

    /** A shredded variant keeps parts of its value in columns that the table's schema does not name. */
    private boolean isShredded(DataEntry file) {
        return engine.open(file.location(), file.size()).schema().getPaths().stream()
                .anyMatch(path -> Arrays.asList(path).contains("typed_value"));
    }

    private void copy(Predicate<DataEntry> chosen) {
        for (int input = 0; input < files.size(); input++) {
            DataEntry file = files.get(input);
            if (!copies.containsKey(input) && chosen.test(file)) {
                String location = spill.resolve("input-" + input + ".parquet").toString();
                DataWriter<Record> writer = rowCopy.files().scratchWriter(location, layout.schema());
                try (writer) {
                    rowCopy.read(
                            file,
                            new RoaringBitmap(),
                            FileFormat.PARQUET,
                            PartitionSpec.unpartitioned(),
                            writer::write);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                copies.put(input, RewriteInput.of(location, writer.length()).without(removed.get(input)));
            }
        }
    }
}
