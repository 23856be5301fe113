package io.dredge.rewrite.schema;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * A field as users see it, whichever of Parquet's layouts stores its lists and maps. A list or map is two nodes:
 * itself, and below it an {@link Kind#ENTRY} that exists when it is not empty.
 *
 * @param definition the level from which it exists
 * @param repetition the number of lists and maps that it is an entry of, or lies in
 * @param leaf the index of its first leaf
 */
record SchemaNode(Kind kind, Type type, int definition, int repetition, int leaf, List<SchemaNode> children) {
    enum Kind {
        STRUCT,
        LIST,
        MAP,
        ENTRY,
        LEAF
    }

    static SchemaNode of(MessageType schema) {
        return new Builder().content(schema, 0, 0);
    }

    /** The leaf below this that has the fewest entries. */
    SchemaNode leastRepeatedLeaf() {
        return children.stream()
                .map(SchemaNode::leastRepeatedLeaf)
                .min(Comparator.comparingInt(SchemaNode::repetition))
                .orElse(this);
    }

    boolean hasIds() {
        return children.stream().anyMatch(child -> child.type.getId() != null || child.hasIds());
    }

    private static final class Builder {
        private int leaves;

        private SchemaNode field(Type type, int definition, int repetition) {
            if (!type.isRepetition(Repetition.REPEATED)) {
                return content(type, definition + (type.isRepetition(Repetition.OPTIONAL) ? 1 : 0), repetition);
            }
            return collection(
                    Kind.LIST, type, definition, repetition, List.of(content(type, definition + 1, repetition + 1)));
        }

        private SchemaNode content(Type type, int definition, int repetition) {
            if (type.isPrimitive()) {
                return new SchemaNode(Kind.LEAF, type, definition, repetition, leaves++, List.of());
            }
            GroupType group = type.asGroupType();
            if (group.getFieldCount() == 1 && group.getType(0).isRepetition(Repetition.REPEATED)) {
                Type entry = group.getType(0);
                LogicalTypeAnnotation logical = group.getLogicalTypeAnnotation();
                if (logical instanceof ListLogicalTypeAnnotation) {
                    List<SchemaNode> element = isElement(entry, group)
                            ? List.of(content(entry, definition + 1, repetition + 1))
                            : fields(entry.asGroupType(), definition + 1, repetition + 1);
                    return collection(Kind.LIST, type, definition, repetition, element);
                }
                if (BlankingPlan.isMap(group) && !entry.isPrimitive()) {
                    List<SchemaNode> pair = fields(entry.asGroupType(), definition + 1, repetition + 1);
                    return collection(Kind.MAP, type, definition, repetition, pair);
                }
            }
            int first = leaves;
            return new SchemaNode(
                    Kind.STRUCT, type, definition, repetition, first, fields(group, definition, repetition));
        }

        /** The format's rules for lists that were written without a middle level. */
        private static boolean isElement(Type repeated, GroupType list) {
            return repeated.isPrimitive()
                    || repeated.asGroupType().getFieldCount() != 1
                    || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)
                    || repeated.getName().equals("array")
                    || repeated.getName().equals(list.getName() + "_tuple");
        }

        private List<SchemaNode> fields(GroupType group, int definition, int repetition) {
            List<SchemaNode> nodes = new ArrayList<>();
            for (Type field : group.getFields()) {
                nodes.add(field(field, definition, repetition));
            }
            return nodes;
        }

        private SchemaNode collection(Kind kind, Type type, int definition, int repetition, List<SchemaNode> content) {
            int first = content.isEmpty() ? leaves : content.get(0).leaf();
            SchemaNode entry = new SchemaNode(Kind.ENTRY, type, definition + 1, repetition + 1, first, content);
            return new SchemaNode(kind, type, definition, repetition, first, List.of(entry));
        }
    }
}
