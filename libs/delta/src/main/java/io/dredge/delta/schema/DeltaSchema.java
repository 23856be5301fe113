package io.dredge.delta.schema;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.evolution.SortField;
import io.dredge.core.evolution.TransformTerm;
import io.dredge.core.history.Shape;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.actions.MetadataAction;
import io.dredge.rewrite.model.ReaderDialect;
import io.dredge.rewrite.schema.TableReading;
import io.dredge.tables.schema.SqlType;
import io.dredge.tables.schema.TableColumn;
import io.dredge.tables.schema.TableSchema;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's columns, with the names and ids that column mapping gives them. */
public final class DeltaSchema extends TableSchema {
    private final MetadataAction metadata;
    private final String mapping;
    private final List<TableColumn> partitionColumns;

    public DeltaSchema(MetadataAction metadata) {
        this(
                metadata,
                metadata.property("delta.columnMapping.mode").orElse("none").toLowerCase(Locale.ROOT));
    }

    private DeltaSchema(MetadataAction metadata, String mapping) {
        super(new DeltaColumns(!mapping.equals("none")).parse(metadata.schemaString()), List.of());
        this.metadata = metadata;
        this.mapping = mapping;
        partitionColumns = metadata.partitionColumns().stream()
                .map(name -> columns().stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new DredgeException(
                                ErrorCode.CORRUPT_FILE, "The table's schema lacks its partition column " + name)))
                .toList();
    }

    /** @param clustering the table's clustering columns, which are its sort order */
    public Shape shape(List<TableColumn> clustering) {
        return shape(
                partitionColumns.stream().map(TableColumn::name).toList(),
                clustering.stream()
                        .map(field -> new SortField(
                                new TransformTerm(TransformTerm.IDENTITY, 0, field.dottedName()), false, true))
                        .toList());
    }

    public boolean isMapped() {
        return !mapping.equals("none");
    }

    /** Whether readers find columns in files by id. Otherwise they go by physical name. */
    public boolean isMappedById() {
        return mapping.equals("id");
    }

    public List<TableColumn> partitionColumns() {
        return partitionColumns;
    }

    public boolean isPartition(TableColumn field) {
        return partitionColumns.contains(field);
    }

    /** The columns that data files hold. */
    public List<TableColumn> dataColumns() {
        return columns().stream()
                .filter(column -> !isPartition(column) && column.isStored())
                .toList();
    }

    /** How Delta's readers find and read the columns of a data file. */
    public TableReading reading() {
        return reading(dataColumns());
    }

    /** Likewise, for some top-level columns. Those of unknown types are left out. */
    public TableReading reading(List<TableColumn> columns) {
        List<TableColumn> known = columns.stream()
                .filter(column -> column.withDescendants().noneMatch(field -> field.is(SqlType.OTHER)))
                .toList();
        return new TableReading(ParquetSchemas.of(known, List.of()), ReaderDialect.DELTA, isMappedById());
    }

    public Optional<TableColumn> byPhysicalPath(List<String> path) {
        return byKey(TableColumn.keyOf(path));
    }

    /** Whether a constraint or a generated column may depend on the field, so that changing it could break one. */
    public boolean isConstrained(TableColumn field) {
        Pattern named = Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(field.name()) + "(?!\\w)");
        Stream<String> checks = metadata.constraints().stream();
        Stream<String> expressions = fields().flatMap(
                        other -> Stream.of("delta.generationExpression", "delta.invariants")
                                .map(key -> other.metadata().path(key).asText()));
        return field.metadata().has("delta.generationExpression")
                || Stream.concat(checks, expressions).anyMatch(named.asPredicate());
    }

    /** A file's value of a partition column. The log writes a null as such, or as empty text. */
    public static @Nullable String partitionValue(FileAction file, TableColumn column) {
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
