package io.dredge.iceberg.erasure;

import static io.dredge.core.erasure.IdentityMatcher.NONE;

import io.dredge.core.erasure.IdentityMatcher;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.MatchingType;
import io.dredge.core.erasure.PrivacyDeclaration.Link;
import io.dredge.core.erasure.RowLinks;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.iceberg.files.PositionDeletes;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.tables.StepJson;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.roaringbitmap.RoaringBitmap;

/**
 * Searches the files that a table's manifests list.
 *
 * @param thorough no statistics are trusted
 */
record IcebergFileSearch(ErasureContext erasure, SearchResultCollector results, boolean thorough) {

    void search(IcebergReferencedFile file, boolean current, boolean kept) {
        IcebergSubjectMatcher subjectMatcher = erasure.subjectMatcher();
        Map<Integer, FileMatches> byColumn = new HashMap<>();
        FileMatches all = new FileMatches();
        all.addEveryRow(file.owner(), file.rows());
        boolean inHeader = false;
        if (file.format() != FileFormat.PUFFIN && (thorough || file.mayHold() || file.owner() != NONE)) {
            StoredColumns stored = erasure.open(file.location(), file.format(), file.size());
            subjectMatcher
                    .columns()
                    .forEach((column, matcher) -> byColumn.put(column, find(file, stored, column, matcher)));
            byColumn.values().forEach(all::addAll);
            inHeader = new FileHeaders(subjectMatcher).showSomeone(stored.header());
            if (file.isData()) {
                RowLinks links = new RowLinks(results, current);
                subjectMatcher.search().links().forEach(link -> follow(link, file, links, stored, byColumn));
                links.flush();
            }
        }
        if (file.isData()) {
            results.count(file.rows(), current, all.countsByIdentity());
        }
        if (!all.isEmpty() || inHeader || subjectMatcher.mentions().in(file.location()) || refersToSomeone(file)) {
            Map<UUID, Long> rows = all.countsByRequest(subjectMatcher.search().subjects());
            rows.replaceAll((request, count) -> file.isData() ? count : 0);
            RoaringBitmap removed = removed(file, all, byColumn);
            IcebergMatchedRows held = new IcebergMatchedRows(
                    file.content(),
                    file.format(),
                    file.rows(),
                    file.firstRowId(),
                    file.equalityIds(),
                    IcebergMatchedRows.pack(removed),
                    IcebergMatchedRows.pack(RoaringBitmap.andNot(all.rows(), removed)),
                    kept);
            results.add(new MatchedFile(
                    file.location(), file.size(), current && file.isData(), rows, StepJson.write(held)));
        }
    }

    /**
     * An equality delete goes only if its key is the person's, since then so is every row that it hides. Under another
     * key it may hide other rows, so it stays without its other values.
     */
    private RoaringBitmap removed(IcebergReferencedFile file, FileMatches all, Map<Integer, FileMatches> byColumn) {
        if (file.isData()) {
            return erasure.subjectMatcher().search().declaration().blanked().isEmpty()
                    ? all.rows()
                    : new RoaringBitmap();
        }
        FileMatches keyed = new FileMatches();
        keyed.addEveryRow(file.owner(), file.rows());
        file.equalityIds().forEach(column -> keyed.addAll(byColumn.getOrDefault(column, new FileMatches())));
        return keyed.rows();
    }

    private FileMatches find(IcebergReferencedFile file, StoredColumns stored, int column, IdentityMatcher matcher) {
        FileMatches matches = new FileMatches();
        if (stored.has(column)) {
            stored.find(column, matcher, thorough, matches);
        }
        if (file.isData()) {
            implied(file, stored, column).ifPresent(value -> {
                int identity = matcher.ofValue(value);
                if (identity != NONE && file.owner() == NONE && isNested(column)) {
                    throw new DredgeException(
                            ErrorCode.UNSUPPORTED,
                            "An identity is the default of a nested column that " + file.location()
                                    + " does not store: compact the table and expire its older versions");
                }
                matches.addEveryRow(identity, file.rows());
            });
        }
        return matches;
    }

    /** What readers see in every row of a column that the file does not store. */
    private Optional<Object> implied(IcebergReferencedFile file, StoredColumns stored, int column) {
        if (stored.has(column)) {
            return Optional.empty();
        }
        String constant = file.constants().get(column);
        return constant == null
                ? erasure.subjectMatcher().initialDefault(column)
                : Optional.of(erasure.subjectMatcher().constant(column, constant))
                        .filter(value -> !constant.isEmpty());
    }

    private boolean isNested(int column) {
        return erasure.metadata().schemas().stream()
                .map(Schema::asStruct)
                .allMatch(struct -> struct.field(column) == null);
    }

    private void follow(
            Link link,
            IcebergReferencedFile file,
            RowLinks links,
            StoredColumns stored,
            Map<Integer, FileMatches> byColumn) {
        FileMatches from = byColumn.getOrDefault(Integer.valueOf(link.fromColumn()), new FileMatches());
        if (from.rows().isEmpty()) {
            return;
        }
        int to = Integer.parseInt(link.toColumn());
        if (stored.has(to)) {
            RoaringBitmap rows = from.rows();
            Map<Long, Integer> identities = from.identityByRow();
            stored.forEachValue(
                    to,
                    row -> rows.contains((int) row),
                    (value, row) -> links.add(identities.getOrDefault(row, NONE), row, link, value));
        }
        implied(file, stored, to)
                .ifPresent(value -> from.identityByRow()
                        .forEach((row, identity) -> links.add(identity, row, link, MatchingType.print(value))));
    }

    /** Position deletes hold the paths of data files, even of those that are long gone. */
    private boolean refersToSomeone(IcebergReferencedFile file) {
        IcebergSubjectMatcher subjectMatcher = erasure.subjectMatcher();
        String referenced = file.referencedFile();
        if (file.content() != FileContent.POSITION_DELETES) {
            return false;
        }
        if (file.vector() != null
                && (thorough || !subjectMatcher.partitionings().isEmpty())) {
            return PuffinFooter.read(erasure.storage(), file.location(), file.size())
                    .refersTo(subjectMatcher.mentions());
        }
        if (referenced != null || !thorough) {
            return referenced != null && subjectMatcher.mentions().in(referenced);
        }
        AtomicBoolean found = new AtomicBoolean();
        new PositionDeletes(erasure.metadata(), erasure.storage()).read(file.asDeletes(), path -> {
            found.compareAndSet(false, subjectMatcher.mentions().in(path));
            return false;
        });
        return found.get();
    }
}
