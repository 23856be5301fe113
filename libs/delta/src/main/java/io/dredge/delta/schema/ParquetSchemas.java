package io.dredge.delta.schema;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.rewrite.model.ReaderDialect;
import io.dredge.rewrite.schema.TableReading;
import io.dredge.tables.ValueKind;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** The Parquet types of a table's columns, as Spark writes them, so that its pages can be copied as they are. */
public final class ParquetSchemas {
    private static final int INT_DIGITS = 9;
    private static final int LONG_DIGITS = 18;

    private ParquetSchemas() {}

    public static MessageType of(List<DeltaField> columns, List<Type> extra) {
        return new MessageType(
                "spark_schema",
                Stream.concat(typesOf(columns).stream(), extra.stream()).toList());
    }

    /** How Delta's readers find and read these top-level columns in a file. Those of unknown types are left out. */
    public static TableReading reading(DeltaSchema schema, List<DeltaField> columns) {
        List<DeltaField> known = columns.stream()
                .filter(column -> column.withDescendants().allMatch(ParquetSchemas::isKnown))
                .toList();
        return new TableReading(of(known, List.of()), ReaderDialect.DELTA, schema.isMappedById());
    }

    private static boolean isKnown(DeltaField field) {
        return !field.isLeaf()
                || field.kind() != ValueKind.UNORDERED
                || List.of("binary", "variant", "void").contains(field.type());
    }

    private static List<Type> typesOf(List<DeltaField> fields) {
        return fields.stream()
                .filter(DeltaField::isStored)
                .map(field -> {
                    Type type = typeOf(field, field.physicalName(), Repetition.OPTIONAL);
                    return field.id() == null ? type : type.withId(field.id());
                })
                .toList();
    }

    private static Type typeOf(DeltaField field, String name, Repetition repetition) {
        List<DeltaField> children = field.children();
        Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition);
        return switch (field.type()) {
            case DeltaField.STRUCT -> new GroupType(repetition, name, typesOf(children));
            case DeltaField.ARRAY ->
                group.as(LogicalTypeAnnotation.listType())
                        .addField(new GroupType(
                                Repetition.REPEATED, "list", typeOf(children.get(0), "element", Repetition.OPTIONAL)))
                        .named(name);
            case DeltaField.MAP ->
                group.as(LogicalTypeAnnotation.mapType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "key_value",
                                typeOf(children.get(0), "key", Repetition.REQUIRED),
                                typeOf(children.get(1), "value", Repetition.OPTIONAL)))
                        .named(name);
            case "variant" ->
                group.required(PrimitiveTypeName.BINARY)
                        .named("value")
                        .required(PrimitiveTypeName.BINARY)
                        .named("metadata")
                        .named(name);
            default -> primitive(field, repetition).named(name);
        };
    }

    private static Types.PrimitiveBuilder<PrimitiveType> primitive(DeltaField field, Repetition repetition) {
        Function<PrimitiveTypeName, Types.PrimitiveBuilder<PrimitiveType>> stored =
                type -> Types.primitive(type, repetition);
        return switch (field.type()) {
            case "boolean" -> stored.apply(PrimitiveTypeName.BOOLEAN);
            case "byte" -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(Byte.SIZE, true));
            case "short" -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(Short.SIZE, true));
            case "integer" -> stored.apply(PrimitiveTypeName.INT32);
            case "long" -> stored.apply(PrimitiveTypeName.INT64);
            case "float" -> stored.apply(PrimitiveTypeName.FLOAT);
            case "double" -> stored.apply(PrimitiveTypeName.DOUBLE);
            case "string" -> stored.apply(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
            case "binary" -> stored.apply(PrimitiveTypeName.BINARY);
            case "date" -> stored.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
            // Spark's own choice is INT96, which has no order and so no statistics.
            case "timestamp", "timestamp_ntz" ->
                stored.apply(PrimitiveTypeName.INT64)
                        .as(LogicalTypeAnnotation.timestampType(
                                field.is("timestamp"), LogicalTypeAnnotation.TimeUnit.MICROS));
            default -> {
                DeltaField.Decimal decimal = field.decimal()
                        .orElseThrow(() -> new DredgeException(
                                ErrorCode.UNSUPPORTED,
                                "Column " + field.dottedName() + " has the type " + field.type()
                                        + ", which Dredge cannot write"));
                int digits = decimal.precision();
                Types.PrimitiveBuilder<PrimitiveType> type = digits <= LONG_DIGITS
                        ? stored.apply(digits <= INT_DIGITS ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64)
                        : stored.apply(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                                .length(BigInteger.TEN.pow(digits).bitLength() / Byte.SIZE + 1);
                yield type.as(LogicalTypeAnnotation.decimalType(decimal.scale(), digits));
            }
        };
    }
}
