package io.dredge.rewrite.input;

import io.dredge.rewrite.column.Batch;
import io.dredge.rewrite.column.Dictionary;
import io.dredge.rewrite.column.Levels;
import io.dredge.rewrite.encoding.Bytes;
import io.dredge.rewrite.encoding.Values;
import io.dredge.rewrite.format.Faults;
import io.dredge.rewrite.model.Fill;
import io.dredge.rewrite.schema.Conversion;
import io.dredge.rewrite.schema.LeafMapping;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Turns a file's batches, in place, into batches of a target leaf. */
final class Adapter {
    private final ColumnDescriptor column;
    private final int width;
    private final Values converted;
    private final Values convertedEntries;
    private @Nullable Dictionary sourceDictionary;
    private @Nullable Dictionary convertedDictionary;
    private @Nullable Object constant;
    private @Nullable Dictionary constantDictionary;

    Adapter(ColumnDescriptor column) {
        this.column = column;
        this.width = Values.widthOf(column.getPrimitiveType());
        this.converted = new Values(width);
        this.convertedEntries = new Values(width);
    }

    void adapt(Batch batch, LeafMapping mapping, @Nullable Fill fill, int firstRow) {
        if (fill instanceof Fill.Always always) {
            batch.maxDefinition = column.getMaxDefinitionLevel();
            batch.valueCount = batch.entries;
            repeat(always.value(), batch);
        } else if (mapping instanceof LeafMapping.Absent absent) {
            dropDeeper(batch, absent.repetition());
            translate(batch, fill == null ? absent.definitions() : absent.filled());
            if (fill instanceof Fill.IfAbsent given) {
                repeat(given.value(), batch);
            } else {
                // Every value is still to be filled in.
                batch.dictionary = null;
                batch.values = converted.reset(width);
                fillNulls(batch, fill, firstRow, false);
            }
        } else if (mapping instanceof LeafMapping.Present present) {
            if (present.conversion() != null) {
                convert(batch, present.conversion());
            }
            if (!batch.isDense()) {
                fillNulls(batch, fill, firstRow, true);
            }
            if (present.definitions() != null) {
                translate(batch, present.definitions());
            }
            batch.maxDefinition = column.getMaxDefinitionLevel();
        }
    }

    private void dropDeeper(Batch batch, int repetition) {
        if (batch.maxRepetition > repetition) {
            boolean dense = batch.isDense();
            int count = 0;
            for (int i = 0; i < batch.entries; i++) {
                if (batch.repetitions[i] <= repetition) {
                    if (!dense) {
                        batch.definitions[count] = batch.definitions[i];
                    }
                    batch.repetitions[count++] = batch.repetitions[i];
                }
            }
            batch.entries = count;
            batch.valueCount = dense ? count : Batch.count(batch.definitions, 0, count, batch.maxDefinition);
        } else if (!batch.isRepeated() && column.getMaxRepetitionLevel() > 0) {
            batch.repetitions = Bytes.grow(batch.repetitions, batch.entries);
            Arrays.fill(batch.repetitions, 0, batch.entries, 0);
        }
        batch.maxRepetition = column.getMaxRepetitionLevel();
    }

    private void translate(Batch batch, int[] table) {
        int[] levels = batch.definitions = Bytes.grow(batch.definitions, batch.entries);
        if (batch.isDense()) {
            Arrays.fill(levels, 0, batch.entries, table[batch.maxDefinition]);
        } else {
            for (int i = 0; i < batch.entries; i++) {
                levels[i] = table[levels[i]];
            }
        }
        batch.maxDefinition = column.getMaxDefinitionLevel();
        if (!Levels.allWithin(levels, batch.entries, batch.maxDefinition)) {
            throw Faults.unsupported("a required field has no value");
        }
        batch.valueCount = Batch.count(levels, 0, batch.entries, batch.maxDefinition);
    }

    private void convert(Batch batch, Conversion conversion) {
        Dictionary dictionary = batch.dictionary;
        if (dictionary == null) {
            batch.values = convertAll(batch.values, conversion, converted);
            return;
        }
        if (dictionary != sourceDictionary) {
            sourceDictionary = dictionary;
            convertedDictionary =
                    new Dictionary(convertAll(dictionary.values(), conversion, convertedEntries), dictionary.clean());
        }
        batch.dictionary = convertedDictionary;
    }

    private Values convertAll(Values from, Conversion conversion, Values to) {
        to.reset(width);
        try {
            for (int i = 0; i < from.count(); i++) {
                conversion.convert(from, i, to);
            }
        } catch (ArithmeticException e) {
            throw Faults.unsupported("a value does not fit the column's new type");
        }
        return to;
    }

    private void fillNulls(Batch batch, @Nullable Fill fill, int firstRow, boolean stored) {
        if (fill instanceof Fill.IfNull given) {
            fillNulls(batch, given.value(), 0, stored);
        } else if (fill instanceof Fill.PositionIfNull position) {
            fillNulls(batch, position.base() + firstRow, 1, stored);
        }
    }

    private static void fillNulls(Batch batch, long first, int step, boolean stored) {
        Values filled = new Values(Long.BYTES);
        int value = 0;
        for (int i = 0; i < batch.entries; i++) {
            boolean known = stored && batch.hasValue(i);
            filled.addLong(known ? batch.pool().getLong(batch.slot(value++)) : first + (long) i * step);
        }
        batch.dictionary = null;
        batch.values = filled;
        batch.valueCount = batch.entries;
    }

    private void repeat(Object value, Batch batch) {
        if (!value.equals(constant)) {
            constant = value;
            constantDictionary = new Dictionary(encode(value), false);
        }
        batch.dictionary = constantDictionary;
        batch.ids = Bytes.grow(batch.ids, batch.valueCount);
        Arrays.fill(batch.ids, 0, batch.valueCount, 0);
    }

    private Values encode(Object value) {
        Values one = new Values(width);
        PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
        if (type == PrimitiveTypeName.BOOLEAN && value instanceof Boolean flag) {
            one.addLong(flag ? 1 : 0);
        } else if (type == PrimitiveTypeName.INT32 && value instanceof Integer number) {
            one.addLong(number);
        } else if (type == PrimitiveTypeName.INT64 && value instanceof Long number) {
            one.addLong(number);
        } else if (type == PrimitiveTypeName.FLOAT && value instanceof Float number) {
            one.addLong(Float.floatToRawIntBits(number));
        } else if (type == PrimitiveTypeName.DOUBLE && value instanceof Double number) {
            one.addLong(Double.doubleToRawLongBits(number));
        } else if (type.javaType == Binary.class
                && value instanceof byte[] bytes
                && (width == Values.VARIABLE || width == bytes.length)) {
            one.add(bytes, 0, bytes.length);
        } else {
            throw new IllegalArgumentException("A " + value.getClass().getSimpleName() + " cannot fill " + column);
        }
        return one;
    }
}
