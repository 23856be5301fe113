package io.dredge.benchmarks.compaction;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.dredge.benchmarks.compaction.ColumnShape.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A generated table. Its columns are {@code id}, then {@code c0} and so on, and last the partition's. */
record Shape(String name, List<ColumnShape> columns, int rowsInFile, int fileCount, String codec, int partitions)
        implements Dataset {
    /** The rows of a table times the {@link ValueKind#weight} of one row. */
    private static final long WEIGHT = 100_000_000;

    private static final int MOST_FILES = 2_000;

    /** Spark leaves a partition with fewer than five files alone. */
    private static final int LEAST_FILES_IN_PARTITION = 10;

    /** Draws the columns, the rows in a file, the codec and the partitions. All shapes are about as much work. */
    static Shape ofSeed(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        boolean nested = random.nextInt(3) == 0;
        List<ColumnShape> columns = Stream.generate(() -> ColumnShape.draw(random, nested))
                .limit(logUniform(random, 4, 150))
                .toList();
        String codec =
                List.of("zstd", "zstd", "zstd", "snappy", "snappy", "gzip").get(random.nextInt(6));
        int partitions = List.of(1, 1, 4, 24).get(random.nextInt(4));
        long rows = WEIGHT
                / (1 + columns.stream().mapToInt(column -> column.kind().weight).sum());
        long files = Math.min(MOST_FILES, rows / logUniform(random, 1_000, 200_000));
        int fileCount = partitions * (int) Math.max(LEAST_FILES_IN_PARTITION, files / partitions);
        return new Shape("shape-" + seed, columns, (int) (rows / fileCount), fileCount, codec, partitions);
    }

    /** Strings and decimals with about as many distinct values as a file has rows, where dictionaries help least. */
    static Shape mediumCardinality() {
        List<ColumnShape> columns = Stream.of(ValueKind.NAME, ValueKind.CODE, ValueKind.UUID_TEXT, ValueKind.PRICE)
                .flatMap(kind -> LongStream.of(20_000, 50_000, 100_000)
                        .mapToObj(distinct -> new ColumnShape(kind, distinct, 0, Order.UNIFORM)))
                .toList();
        return new Shape("medium", columns, 40_000, 100, "zstd", 1);
    }

    /** Documents of about 4 KB. */
    static Shape longText() {
        List<ColumnShape> columns = Stream.of(ValueKind.COMMENT, ValueKind.DOCUMENT)
                .map(kind -> new ColumnShape(kind, Integer.MAX_VALUE, 0, Order.UNIFORM))
                .toList();
        return new Shape("text", columns, 4_000, 100, "zstd", 1);
    }

    /** A number from {@code least} up to {@code most}, with each order of magnitude as likely as the next. */
    static long logUniform(SplittableRandom random, long least, long most) {
        return (long) (least * Math.pow((double) most / least, random.nextDouble()));
    }

    @Override
    public Schema schema() {
        List<NestedField> fields = new ArrayList<>(List.of(optional(0, "id", Types.LongType.get())));
        columns.forEach(column -> fields.add(optional(0, "c" + (fields.size() - 1), column.kind().type)));
        if (partitions > 1) {
            fields.add(optional(0, PARTITION, Types.IntegerType.get()));
        }
        int[] lastId = {0};
        return new Schema(TypeUtil.assignFreshIds(Types.StructType.of(fields), () -> ++lastId[0])
                .asStructType()
                .fields());
    }

    @Override
    public Stream<Record> rows(int file) {
        GenericRecord template = GenericRecord.create(schema());
        SplittableRandom random = new SplittableRandom(31L * name.hashCode() + file);
        long first = (long) file * rowsInFile;
        return LongStream.range(first, first + rowsInFile).mapToObj(id -> {
            Record row = template.copy();
            row.set(0, id);
            for (int column = 0; column < columns.size(); column++) {
                row.set(1 + column, columns.get(column).value(id, (long) rowsInFile * fileCount, random));
            }
            if (partitions > 1) {
                row.set(1 + columns.size(), file % partitions);
            }
            return row;
        });
    }

    @Override
    public List<String> keyColumns() {
        return List.of("id");
    }

    /** Spark's z-order takes no decimals. */
    @Override
    public List<String> orderColumns() {
        Stream<String> orderable = IntStream.range(0, columns.size())
                .filter(column -> columns.get(column).kind().type.isPrimitiveType()
                        && !(columns.get(column).kind().type instanceof Types.DecimalType))
                .mapToObj(column -> "c" + column);
        return Stream.concat(orderable, Stream.of("id")).limit(2).toList();
    }

    @Override
    public String toString() {
        return "%s (%d columns, %d files of %d rows, %s, %d partitions)"
                .formatted(name, columns.size(), fileCount, rowsInFile, codec, partitions);
    }
}
