package io.dredge.rewrite.schema;

import io.dredge.rewrite.calendar.FileCalendar;
import io.dredge.rewrite.column.ValueOrder;
import io.dredge.rewrite.format.FileSchema;
import io.dredge.rewrite.format.Footer;
import io.dredge.rewrite.format.ReadFailures;
import io.dredge.rewrite.model.MergeRequest;
import io.dredge.rewrite.model.ReaderDialect;
import io.dredge.rewrite.schema.SchemaNode.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Finds the leaves of a target schema in the schemas of files. Safe for many threads. */
public final class SchemaMatcher {
    private static final String SHREDDED = "typed_value";

    private final SchemaNode target;
    private final boolean ignoringIds;
    private final @Nullable UnaryOperator<MessageType> nameMapping;
    private final ReaderDialect dialect;
    private final Map<Source, List<LeafMapping>> known = new ConcurrentHashMap<>();

    private record Source(FileSchema schema, FileCalendar calendar) {}

    public SchemaMatcher(MergeRequest request) {
        this.target = SchemaNode.of(request.schema());
        this.ignoringIds = request.ignoringIds();
        this.nameMapping = request.nameMapping();
        this.dialect = request.dialect();
    }

    public FileCalendar calendarOf(Footer footer) {
        return FileCalendar.of(footer.metadata(), dialect);
    }

    /** One mapping for each leaf of the target. */
    public List<LeafMapping> match(FileSchema schema, FileCalendar calendar) {
        return known.computeIfAbsent(new Source(schema, calendar), source -> compute(schema, calendar));
    }

    /** Only finds the leaves, whatever their types. A field of another shape counts as missing. */
    static List<LeafPair> pairs(MessageType table, MessageType file, boolean byId) {
        SchemaNode source = SchemaNode.of(file);
        Pairing pairing =
                new Pairing(table.getColumns(), file.getColumns(), byId && source.hasIds(), new ArrayList<>());
        pairing.visit(SchemaNode.of(table), source, false, false);
        return pairing.pairs();
    }

    private record Pairing(
            List<ColumnDescriptor> declared, List<ColumnDescriptor> stored, boolean byId, List<LeafPair> pairs) {
        void visit(SchemaNode node, @Nullable SchemaNode found, boolean otherCase, boolean twoLevel) {
            SchemaNode match = found != null && found.kind() == node.kind() ? found : null;
            if (node.kind() == Kind.LEAF) {
                ColumnDescriptor leaf = declared.get(node.leaf());
                pairs.add(
                        match == null
                                ? new LeafPair(leaf, null, -1, false, false)
                                : new LeafPair(leaf, stored.get(match.leaf()), match.leaf(), otherCase, twoLevel));
            }
            for (int i = 0; i < node.children().size(); i++) {
                SchemaNode child = node.children().get(i);
                SchemaNode other = match == null ? null : counterpart(node, i, match, byId);
                boolean byName =
                        node.kind() == Kind.STRUCT && !(byId && child.type().getId() != null);
                boolean differs = other != null
                        && byName
                        && !other.type().getName().equals(child.type().getName());
                boolean bare = other != null
                        && node.kind() == Kind.ENTRY
                        && other.type().isRepetition(Type.Repetition.REPEATED);
                visit(child, other, otherCase || differs, twoLevel || bare);
            }
        }
    }

    private static @Nullable SchemaNode counterpart(SchemaNode parent, int index, SchemaNode match, boolean byId) {
        List<SchemaNode> candidates = match.children();
        if (parent.kind() != Kind.STRUCT) {
            return index < candidates.size() ? candidates.get(index) : null;
        }
        Type field = parent.children().get(index).type();
        if (byId && field.getId() != null) {
            return first(candidates, type -> field.getId().equals(type.getId()));
        }
        SchemaNode exact = first(candidates, type -> type.getName().equals(field.getName()));
        // Engines that find columns by name ignore their case.
        return exact != null
                ? exact
                : first(
                        candidates,
                        type -> type.getName().equalsIgnoreCase(field.getName())
                                && !parent.type().asGroupType().containsField(type.getName()));
    }

    private static @Nullable SchemaNode first(List<SchemaNode> nodes, Predicate<Type> test) {
        for (SchemaNode node : nodes) {
            if (test.test(node.type())) {
                return node;
            }
        }
        return null;
    }

    private List<LeafMapping> compute(FileSchema schema, FileCalendar calendar) {
        SchemaNode source = SchemaNode.of(schema.type());
        boolean byId = source.hasIds();
        if (!byId && nameMapping != null) {
            MessageType mapped = nameMapping.apply(schema.type());
            if (mapped.getPaths().size() != schema.leaves().size()) {
                throw ReadFailures.unsupported("the name mapping adds or drops columns");
            }
            source = SchemaNode.of(mapped);
            byId = true;
        }
        Walk walk = new Walk(byId && !ignoringIds, dialect, calendar);
        walk.visit(target, source);
        return List.copyOf(walk.mappings);
    }

    /** Descends both schemas together. The file's path stops at the last field that it has. */
    private static final class Walk {
        private final boolean byId;
        private final ReaderDialect dialect;
        private final FileCalendar calendar;
        private final List<SchemaNode> wanted = new ArrayList<>();
        private final List<SchemaNode> found = new ArrayList<>();
        private final List<LeafMapping> mappings = new ArrayList<>();

        Walk(boolean byId, ReaderDialect dialect, FileCalendar calendar) {
            this.byId = byId;
            this.dialect = dialect;
            this.calendar = calendar;
        }

        void visit(SchemaNode node, @Nullable SchemaNode match) {
            wanted.add(node);
            if (match != null) {
                requireSameShape(node, match);
                found.add(match);
            }
            if (node.kind() == Kind.LEAF) {
                mappings.add(match == null ? absent() : present(node, match));
            }
            for (int i = 0; i < node.children().size(); i++) {
                visit(node.children().get(i), match == null ? null : counterpart(node, i, match, byId));
            }
            wanted.remove(wanted.size() - 1);
            if (match != null) {
                found.remove(found.size() - 1);
            }
        }

        private static void requireSameShape(SchemaNode node, SchemaNode match) {
            if (node.kind() != match.kind()) {
                throw ReadFailures.unsupported(
                        "%s is a %s, not a %s".formatted(match.type().getName(), match.kind(), node.kind()));
            }
            // Dropping the shredded part of a variant would lose its values.
            boolean shredded = isShredded(node) || isShredded(match);
            if (shredded
                    && !node.type()
                            .asGroupType()
                            .getFields()
                            .equals(match.type().asGroupType().getFields())) {
                throw ReadFailures.unsupported("the variant " + match.type().getName() + " is shredded in another way");
            }
        }

        private static boolean isShredded(SchemaNode node) {
            return node.kind() == Kind.STRUCT
                    && node.type().asGroupType().containsField("metadata")
                    && node.type().asGroupType().containsField(SHREDDED)
                    && node.type().asGroupType().getType(SHREDDED).getId() == null;
        }

        private LeafMapping present(SchemaNode node, SchemaNode match) {
            int[] levels = levels(match.definition(), node.definition());
            boolean same = node.definition() == match.definition()
                    && IntStream.range(0, levels.length).allMatch(level -> levels[level] == level);
            PrimitiveType from = match.type().asPrimitiveType();
            PrimitiveType to = node.type().asPrimitiveType();
            Conversion conversion = Conversions.between(from, to, dialect, calendar);
            boolean verbatim = same && conversion == null && ValueOrder.of(from) == ValueOrder.of(to);
            return new LeafMapping.Present(match.leaf(), same ? null : levels, conversion, verbatim);
        }

        private LeafMapping absent() {
            SchemaNode nearest = found.get(found.size() - 1);
            SchemaNode sibling = nearest.leastRepeatedLeaf();
            if (nearest.definition() > 0 && sibling.kind() != Kind.LEAF) {
                throw ReadFailures.unsupported(nearest.type().getName() + " has no fields");
            }
            // A required struct exists wherever its parent does, so the first field that can be missing is sought.
            int missing = found.size();
            while (wanted.get(missing).kind() == Kind.STRUCT && isRequired(missing)) {
                missing++;
            }
            int deepest = nearest.definition() == 0 ? 0 : sibling.definition();
            int[] levels = levels(deepest, levelWithout(missing));
            SchemaNode first = wanted.get(missing);
            return new LeafMapping.Absent(
                    nearest.definition() == 0 ? -1 : sibling.leaf(),
                    nearest.repetition(),
                    levels,
                    first.kind() == Kind.LEAF ? levels(deepest, first.definition()) : levels);
        }

        /** Translates the file's levels, given the target's level for when all of the file's path exists. */
        private int[] levels(int deepest, int complete) {
            int[] levels = new int[deepest + 1];
            int existing = 0;
            for (int level = 0; level <= deepest; level++) {
                while (existing < found.size() && found.get(existing).definition() <= level) {
                    existing++;
                }
                levels[level] = existing == found.size() ? complete : levelWithout(existing);
            }
            return levels;
        }

        private int levelWithout(int step) {
            return isRequired(step)
                    ? LeafMapping.FORBIDDEN
                    : wanted.get(step - 1).definition();
        }

        private boolean isRequired(int step) {
            return wanted.get(step).definition() == wanted.get(step - 1).definition();
        }
    }
}
