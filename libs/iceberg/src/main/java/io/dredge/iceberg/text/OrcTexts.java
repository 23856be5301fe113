package io.dredge.iceberg.text;

import io.dredge.iceberg.storage.OrcFiles;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.util.Utf8;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

final class OrcTexts implements TextCursor {
    private final Reader file;
    private final RecordReader rows;
    private final VectorizedRowBatch batch;
    private int next;

    OrcTexts(Reader file) throws IOException {
        this.file = file;
        rows = file.rows();
        batch = file.getSchema().createRowBatch();
    }

    @Override
    public boolean next(Consumer<Text> texts) throws IOException {
        if (next == batch.size) {
            next = 0;
            if (!rows.nextBatch(batch)) {
                return false;
            }
        }
        List<TypeDescription> types = file.getSchema().getChildren();
        for (int at = 0; at < types.size(); at++) {
            String id = types.get(at).getAttributeValue(OrcFiles.FIELD_ID);
            int column = id == null ? NO_ID : Integer.parseInt(id);
            visit(batch.cols[at], next, bytes -> texts.accept(new Text(column, bytes)));
        }
        next++;
        return true;
    }

    private static void visit(ColumnVector vector, long index, Consumer<Utf8> texts) {
        int at = vector.isRepeating ? 0 : Math.toIntExact(index);
        if (!vector.noNulls && vector.isNull[at]) {
            return;
        }
        if (vector instanceof BytesColumnVector text && text.length[at] > 0) {
            texts.accept(
                    new Utf8(Arrays.copyOfRange(text.vector[at], text.start[at], text.start[at] + text.length[at])));
        } else if (vector instanceof StructColumnVector struct) {
            for (ColumnVector field : struct.fields) {
                visit(field, index, texts);
            }
        } else if (vector instanceof ListColumnVector list) {
            for (long element = 0; element < list.lengths[at]; element++) {
                visit(list.child, list.offsets[at] + element, texts);
            }
        } else if (vector instanceof MapColumnVector map) {
            for (long entry = 0; entry < map.lengths[at]; entry++) {
                visit(map.keys, map.offsets[at] + entry, texts);
                visit(map.values, map.offsets[at] + entry, texts);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (file) {
            rows.close();
        }
    }
}
