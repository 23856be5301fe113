package io.dredge.delta.history;

import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.Term;
import io.dredge.core.history.Shape;
import io.dredge.delta.schema.Field;
import io.dredge.delta.schema.Schema;
import java.util.List;
import java.util.stream.Collectors;

/** Spells a Delta table's types as the routes that change a schema take them. */
public final class Shapes {
    private Shapes() {}

    public static Shape of(Schema schema, List<Field> clustering) {
        return new Shape(
                schema.columns().stream().map(Shapes::column).toList(),
                schema.partitionColumns().stream().map(Field::name).toList(),
                clustering.stream()
                        .map(field ->
                                new SortField(new Term(Term.IDENTITY, 0, field.dottedName()), false, true).toString())
                        .toList());
    }

    static Shape.Column column(Field field) {
        return new Shape.Column(
                field.name(),
                typeOf(field),
                !field.nullable(),
                field.metadata().path("comment").textValue());
    }

    public static String typeOf(Field field) {
        List<Field> parts = field.children();
        return switch (field.type()) {
            case Field.STRUCT ->
                parts.stream()
                        .map(part -> part.name() + ":" + typeOf(part))
                        .collect(Collectors.joining(",", "struct<", ">"));
            case Field.ARRAY -> "list<" + typeOf(parts.get(0)) + ">";
            case Field.MAP -> "map<" + typeOf(parts.get(0)) + "," + typeOf(parts.get(1)) + ">";
            case "integer" -> "int";
            case "timestamp" -> "timestamptz";
            case "timestamp_ntz" -> "timestamp";
            default -> field.type();
        };
    }
}
