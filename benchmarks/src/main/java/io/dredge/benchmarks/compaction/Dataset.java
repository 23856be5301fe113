package io.dredge.benchmarks.compaction;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.dredge.harness.Lineitem;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The rows that are compacted, the same on every run. The first column is a number that rises from row to row. */
enum Dataset {
    /** TPC-H's {@code lineitem} at scale factor 0.01, where a job's fixed costs show. */
    TINY,
    /** At scale factor 1. */
    SF1,
    /** At 8 million rows. */
    LINEITEM,
    /** 8 million events with a struct, a list and a map. */
    EVENTS,
    /** 200 columns of five types. */
    WIDE,
    /** Documents of about 4 KB. */
    TEXT;

    static final int LINEITEM_ORDERS = 2_010_000;

    private static final Type LONG = Types.LongType.get();
    private static final Type STRING = Types.StringType.get();
    private static final int WIDE_COLUMNS = 200;
    private static final List<Type> WIDE_TYPES =
            List.of(LONG, Types.IntegerType.get(), Types.DoubleType.get(), STRING, Types.BooleanType.get());
    private static final List<String> WORDS = words();

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    Schema schema() {
        return TypeUtil.assignIncreasingFreshIds(
                switch (this) {
                    case TINY, SF1, LINEITEM -> Lineitem.SCHEMA;
                    case EVENTS -> eventSchema();
                    case WIDE ->
                        new Schema(IntStream.range(0, WIDE_COLUMNS)
                                .mapToObj(column -> optional(column + 1, "c" + column, WIDE_TYPES.get(column % 5)))
                                .toList());
                    case TEXT ->
                        new Schema(optional(1, "id", LONG), optional(2, "title", STRING), optional(3, "body", STRING));
                });
    }

    /** One of {@code parts} equal parts, counted from 0. */
    Stream<Record> rows(int part, int parts) {
        GenericRecord template = GenericRecord.create(schema());
        SplittableRandom random = new SplittableRandom(part);
        return switch (this) {
            case TINY -> Lineitem.rows(0.01, part, parts);
            case SF1 -> Lineitem.rows(1, part, parts);
            case LINEITEM -> Lineitem.rows(1.34, part, parts);
            case EVENTS -> {
                GenericRecord user =
                        GenericRecord.create(schema().findType("visitor").asStructType());
                yield share(8_000_000, part, parts, id -> event(template.copy(), user.copy(), id, random));
            }
            case WIDE -> share(1_550_000, part, parts, id -> wide(template.copy(), id, random));
            case TEXT ->
                share(
                        400_000,
                        part,
                        parts,
                        id -> filled(template.copy(), id, text(6, random), text(200 + random.nextInt(800), random)));
        };
    }

    private static Stream<Record> share(long rows, int part, int parts, LongFunction<Record> row) {
        return LongStream.range(rows * part / parts, rows * (part + 1) / parts).mapToObj(row);
    }

    private static Schema eventSchema() {
        return new Schema(
                optional(1, "id", LONG),
                optional(2, "happened", Types.TimestampType.withZone()),
                optional(3, "kind", STRING),
                optional(
                        4,
                        "visitor",
                        Types.StructType.of(
                                optional(5, "id", LONG), optional(6, "city", STRING), optional(7, "device", STRING))),
                optional(8, "tags", Types.ListType.ofOptional(9, STRING)),
                optional(10, "attributes", Types.MapType.ofOptional(11, 12, STRING, STRING)),
                optional(13, "amount", Types.DoubleType.get()));
    }

    private static Record event(Record row, Record user, long id, SplittableRandom random) {
        List<String> tags = new ArrayList<>();
        for (int left = random.nextInt(4); left > 0; left--) {
            tags.add(word(200, random));
        }
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int left = random.nextInt(4); left > 0; left--) {
            attributes.put(word(20, random), word(5_000, random));
        }
        Instant time = Instant.ofEpochMilli(1_700_000_000_000L + 10 * id + random.nextInt(1_000));
        filled(user, random.nextLong(2_000_000), word(2_000, random), word(8, random));
        filled(row, id, time.atOffset(ZoneOffset.UTC), word(12, random), user, tags, attributes);
        if (random.nextInt(10) == 0) {
            row.set(3, null);
        } else if (random.nextInt(4) == 0) {
            row.set(6, random.nextInt(100_000) / 100.0);
        }
        return row;
    }

    /** Columns differ in how many values they have, and one value in ten is null. */
    private static Record wide(Record row, long id, SplittableRandom random) {
        row.set(0, id);
        for (int column = 1; column < WIDE_COLUMNS; column++) {
            int distinct = 1 << (2 + 3 * (column / 5 % 8));
            if (random.nextInt(10) > 0) {
                Object value = switch (column % 5) {
                    case 0 -> random.nextLong(distinct);
                    case 1 -> random.nextInt(distinct);
                    case 2 -> random.nextInt(distinct) / 100.0;
                    case 3 -> word(Math.min(distinct, WORDS.size()), random);
                    default -> random.nextBoolean();
                };
                row.set(column, value);
            }
        }
        return row;
    }

    private static Record filled(Record row, Object... values) {
        for (int column = 0; column < values.length; column++) {
            row.set(column, values[column]);
        }
        return row;
    }

    private static String text(int words, SplittableRandom random) {
        StringBuilder text = new StringBuilder();
        for (int word = 0; word < words; word++) {
            text.append(word(WORDS.size(), random)).append(' ');
        }
        return text.toString();
    }

    /** One of the first so many words, and as in real text the earlier ones far more often. */
    private static String word(int among, SplittableRandom random) {
        return WORDS.get((int) Math.pow(among + 1, random.nextDouble()) - 1);
    }

    private static List<String> words() {
        SplittableRandom random = new SplittableRandom(0);
        return Stream.generate(() -> {
                    int[] letters =
                            random.ints(3 + random.nextInt(7), 'a', 'z' + 1).toArray();
                    return new String(letters, 0, letters.length);
                })
                .distinct()
                .limit(50_000)
                .toList();
    }
}
