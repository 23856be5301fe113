package io.dredge.delta.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.actions.MetadataAction;
import io.dredge.tables.RangeFilter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's columns, with the names and ids that column mapping gives them. */
public final class DeltaSchema {
    public static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
    public static final String ID = "delta.columnMapping.id";

    private final MetadataAction metadata;
    private final String mapping;
    private final List<DeltaField> columns;
    private final List<DeltaField> partitionColumns;
    private final Map<String, DeltaField> byKey = new HashMap<>();

    public DeltaSchema(MetadataAction metadata) {
        this.metadata = metadata;
        mapping = metadata.property("delta.columnMapping.mode").orElse("none").toLowerCase(Locale.ROOT);
        JsonNode root = DeltaLogJson.lenient(metadata.schemaString());
        if (!root.path("fields").isArray()) {
            throw new DredgeException(ErrorCode.CORRUPT_FILE, "The schema in the table's log is not a struct");
        }
        columns = fields(root, List.of(), List.of(), false);
        fields().forEach(field -> byKey.putIfAbsent(field.key(), field));
        partitionColumns = metadata.partitionColumns().stream()
                .map(name -> columns.stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new DredgeException(
                                ErrorCode.CORRUPT_FILE, "The table's schema lacks its partition column " + name)))
                .toList();
    }

    private List<DeltaField> fields(JsonNode struct, List<String> path, List<String> physicalPath, boolean repeated) {
        return struct.path("fields")
                .valueStream()
                .map(field -> {
                    JsonNode about = field.path("metadata");
                    String name = field.path("name").asText();
                    return field(
                            field.path("type"),
                            below(path, name),
                            below(
                                    physicalPath,
                                    isMapped() ? about.path(PHYSICAL_NAME).asText(name) : name),
                            isMapped() && about.has(ID) ? about.get(ID).asInt() : null,
                            field.path("nullable").asBoolean(true),
                            repeated,
                            about);
                })
                .toList();
    }

    private DeltaField field(
            JsonNode type,
            List<String> path,
            List<String> physicalPath,
            @Nullable Integer id,
            boolean nullable,
            boolean repeated,
            JsonNode about) {
        String name = type.isTextual() ? type.asText() : type.path("type").asText();
        if (name.equals("udt")) {
            return field(type.path("sqlType"), path, physicalPath, id, nullable, repeated, about);
        }
        JsonNode none = MissingNode.getInstance();
        List<DeltaField> children = switch (name) {
            case DeltaField.STRUCT -> fields(type, path, physicalPath, repeated);
            case DeltaField.ARRAY ->
                List.of(field(
                        type.path("elementType"),
                        path,
                        physicalPath,
                        null,
                        type.path("containsNull").asBoolean(true),
                        true,
                        none));
            case DeltaField.MAP ->
                List.of(
                        field(
                                type.path("keyType"),
                                below(path, "key"),
                                below(physicalPath, "key"),
                                null,
                                false,
                                true,
                                none),
                        field(
                                type.path("valueType"),
                                below(path, "value"),
                                below(physicalPath, "value"),
                                null,
                                type.path("valueContainsNull").asBoolean(true),
                                true,
                                none));
            default -> List.of();
        };
        return new DeltaField(
                path,
                physicalPath,
                id,
                name.matches("(var)?char\\(\\d+\\)") ? "string" : name,
                nullable,
                repeated,
                about,
                children);
    }

    static List<String> below(List<String> path, String name) {
        return Stream.concat(path.stream(), Stream.of(name)).toList();
    }

    public boolean isMapped() {
        return !mapping.equals("none");
    }

    /** Whether readers find columns in files by id. Otherwise they go by physical name. */
    public boolean isMappedById() {
        return mapping.equals("id");
    }

    public List<DeltaField> columns() {
        return columns;
    }

    public List<DeltaField> partitionColumns() {
        return partitionColumns;
    }

    public boolean isPartition(DeltaField field) {
        return partitionColumns.contains(field);
    }

    /** The columns that data files hold. */
    public List<DeltaField> dataColumns() {
        return columns.stream()
                .filter(column -> !isPartition(column) && column.isStored())
                .toList();
    }

    public Stream<DeltaField> fields() {
        return columns.stream().flatMap(DeltaField::withDescendants);
    }

    public Optional<DeltaField> byPhysicalPath(List<String> path) {
        return byKey(DeltaField.keyOf(path));
    }

    public Optional<DeltaField> byKey(String key) {
        return Optional.ofNullable(byKey.get(key));
    }

    /** Finds a field by its dotted name, in any case. */
    public Optional<DeltaField> find(String name) {
        return fields().filter(field -> field.dottedName().equalsIgnoreCase(name))
                .findFirst();
    }

    /** A field outside lists and maps, which an option of a request names. */
    public DeltaField require(String option, String name) {
        return find(name)
                .filter(field -> !field.repeated())
                .orElseThrow(() -> new DredgeException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Option '" + option + "': the table has no column '" + name + "' outside lists and maps"));
    }

    public RangeFilter<DeltaField> filter(@Nullable String where) {
        return RangeFilter.parse(where, name -> require("where", name), DeltaField::kind);
    }

    /** Whether a constraint or a generated column may depend on the field, so that changing it could break one. */
    public boolean isConstrained(DeltaField field) {
        Pattern named = Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(field.name()) + "(?!\\w)");
        Stream<String> checks = metadata.constraints().stream();
        Stream<String> expressions = fields().flatMap(
                        other -> Stream.of("delta.generationExpression", "delta.invariants")
                                .map(key -> other.metadata().path(key).asText()));
        return field.metadata().has("delta.generationExpression")
                || Stream.concat(checks, expressions).anyMatch(named.asPredicate());
    }

    /** A file's value of a partition column. The log writes a null as such, or as empty text. */
    public static @Nullable String partitionValue(FileAction file, DeltaField column) {
        String value = file.partition().get(column.physicalName());
        return value == null || value.isEmpty() ? null : value;
    }

    /** A file's partition, for people: {@code day=2027-01-02/region=eu}. */
    public String partitionName(FileAction file) {
        return partitionColumns.stream()
                .map(column -> column.name() + "=" + partitionValue(file, column))
                .collect(Collectors.joining("/"));
    }

    /** Equal for the files of one partition, and for no others. */
    public List<@Nullable String> partitionKey(FileAction file) {
        return partitionColumns.stream()
                .<@Nullable String>map(column -> partitionValue(file, column))
                .toList();
    }
}
