package io.dredge.benchmarks.compaction;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** What a generated column holds. Each kind turns a number into a value, and equal numbers into equal values. */
enum ValueKind {
    BOOLEAN(Types.BooleanType.get(), 1, number -> number % 2 == 0),
    INTEGER(Types.IntegerType.get(), 1, number -> (int) number),
    LONG(Types.LongType.get(), 1, number -> 1_000_000_000L + 7 * number),
    HASH(Types.LongType.get(), 1, number -> random(number).nextLong()),
    FLOAT(Types.FloatType.get(), 1, number -> random(number).nextFloat()),
    DOUBLE(Types.DoubleType.get(), 1, number -> number / 100.0),
    PRICE(Types.DecimalType.of(12, 2), 1, number -> BigDecimal.valueOf(37 * number, 2)),
    WIDE_DECIMAL(Types.DecimalType.of(38, 6), 2, number -> BigDecimal.valueOf(370_000 * number, 6)),
    DATE(Types.DateType.get(), 1, number -> LocalDate.ofEpochDay(15_000 + number % 5_000)),
    TIMESTAMP(
            Types.TimestampType.withZone(),
            1,
            number -> Instant.ofEpochMilli(1_700_000_000_000L + 1_009 * number).atOffset(ZoneOffset.UTC)),
    NAME(Types.StringType.get(), 2, number -> words(number, 2)),
    CODE(Types.StringType.get(), 2, number -> "customer-" + (1_000_000_000L + number)),
    UUID_TEXT(Types.StringType.get(), 3, number -> {
        SplittableRandom random = random(number);
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }),
    COMMENT(Types.StringType.get(), 5, number -> words(number, 4 + (int) (number % 24))),
    DOCUMENT(Types.StringType.get(), 100, number -> words(number, 200 + (int) (number % 800))),
    LIST(
            Types.ListType.ofOptional(1, Types.StringType.get()),
            5,
            number -> IntStream.range(0, (int) (number % 5))
                    .mapToObj(index -> words(number + index, 1))
                    .toList()),
    MAP(
            Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.LongType.get()),
            6,
            number -> number % 2 == 0 ? Map.of(words(number % 20, 1), number) : Map.of()),
    STRUCT(Nested.VISITOR, 3, number -> Nested.TEMPLATE.copy("id", number, "city", words(number % 2_000, 1)));

    final Type type;

    /** About how many numbers take as long to read and write as one such value. */
    final int weight;

    private final LongFunction<Object> values;

    ValueKind(Type type, int weight, LongFunction<Object> values) {
        this.type = type;
        this.weight = weight;
        this.values = values;
    }

    Object valueOf(long number) {
        return values.apply(number);
    }

    private static SplittableRandom random(long number) {
        return new SplittableRandom(number);
    }

    /** As in real text, some words come far more often than others. */
    private static String words(long number, int count) {
        SplittableRandom random = random(number);
        return Stream.generate(() -> Nested.WORDS.get((int) Math.pow(Nested.WORDS.size() + 1, random.nextDouble()) - 1))
                .limit(count)
                .collect(Collectors.joining(" "));
    }

    /** An enum's constants cannot use its own static fields. */
    private static final class Nested {
        static final Types.StructType VISITOR = Types.StructType.of(
                optional(1, "id", Types.LongType.get()), optional(2, "city", Types.StringType.get()));
        static final GenericRecord TEMPLATE = GenericRecord.create(VISITOR);
        static final List<String> WORDS = IntStream.range(0, 50_000)
                .mapToObj(ValueKind::random)
                .map(random -> random.ints(3 + random.nextInt(7), 'a', 'z' + 1).toArray())
                .map(letters -> new String(letters, 0, letters.length))
                .toList();
    }
}
