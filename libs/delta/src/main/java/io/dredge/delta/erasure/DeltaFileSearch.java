package io.dredge.delta.erasure;

import static java.util.Objects.requireNonNull;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.RowLinks;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.schema.DeltaFileBounds;
import io.dredge.delta.schema.StoredLeaves;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.rewrite.erasure.ColumnSearch;
import io.dredge.rewrite.erasure.FileMatches;
import io.dredge.rewrite.scan.ParquetFile;
import io.dredge.storage.StoredFile;
import io.dredge.tables.schema.TableColumn;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.roaringbitmap.RoaringBitmap;

/**
 * Searches data and change files as they are stored, so that hidden rows and dropped columns are found too.
 *
 * @param thorough no statistics are trusted
 */
record DeltaFileSearch(
        DeltaSnapshot table, DeltaSubjectMatcher subjectMatcher, SearchResultCollector results, boolean thorough) {
    /** Says whether the file holds someone. */
    boolean search(DeltaReferencedFile file) {
        FileAction action = file.action();
        boolean named = file.current() ? subjectMatcher.in(action) : subjectMatcher.inName(action);
        if (!thorough && !named && !mayHold(file)) {
            results.count(action.rows().orElse(0), file.current(), Map.of());
            return false;
        }
        Optional<ParquetFile> opened = open(file);
        if (opened.isEmpty()) {
            return false;
        }
        ParquetFile parquet = opened.get();
        StoredLeaves leaves = new StoredLeaves(table.schema(), parquet.schema());
        Map<String, FileMatches> byColumn = new HashMap<>();
        FileMatches all = new FileMatches();
        subjectMatcher.matchers().forEach((key, matcher) -> {
            FileMatches matches = new FileMatches();
            DeltaSubjectMatcher.partitionValue(action, key)
                    .ifPresent(value -> matches.addEveryRow(matcher.ofText(value), parquet.rows()));
            leaves.of(key).forEach(leaf -> new ColumnSearch(parquet, leaf).find(matcher, thorough, matches));
            byColumn.put(key, matches);
            all.addAll(matches);
        });
        RowLinks links = new RowLinks(results, file.current());
        subjectMatcher
                .search()
                .links()
                .forEach(link -> follow(
                        link,
                        file,
                        parquet,
                        leaves,
                        byColumn.getOrDefault(link.fromColumn(), new FileMatches()),
                        links));
        links.flush();
        if (!file.changeData()) {
            results.count(parquet.rows(), file.current(), all.countsByIdentity());
        }
        if (all.isEmpty() && !named) {
            return false;
        }
        Map<UUID, Long> rows = all.countsByRequest(subjectMatcher.search().subjects());
        rows.replaceAll((request, count) -> file.changeData() ? 0 : count);
        DeltaMatchedRows held = DeltaMatchedRows.of(action.counted(parquet.rows()), all.rows());
        results.add(new MatchedFile(file.location(), action.bytes(), file.current(), rows, DeltaLogJson.write(held)));
        return true;
    }

    /** Another program's {@code VACUUM} may have taken a file of an earlier version. */
    private Optional<ParquetFile> open(DeltaReferencedFile file) {
        try {
            Long size = file.action().size();
            long bytes = size != null && size > 0
                    ? size
                    : table.storage()
                            .stat(file.location())
                            .map(StoredFile::size)
                            .orElse(0L);
            return bytes == 0 && !file.current()
                    ? Optional.empty()
                    : Optional.of(new RewriteEngine(table.storage()).open(file.location(), bytes));
        } catch (DredgeException e) {
            if (e.code() != ErrorCode.FILE_NOT_FOUND || file.current()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Only numbers are ruled out: text matches in other cases and as a digest. Bounds need not cover hidden rows. */
    private boolean mayHold(DeltaReferencedFile file) {
        if (!file.current() || file.action().deletionVector() != null) {
            return true;
        }
        DeltaFileBounds bounds = new DeltaFileBounds(table.schema(), file.action());
        return subjectMatcher.matchers().entrySet().stream()
                .anyMatch(column -> table.schema()
                        .byKey(column.getKey())
                        .filter(TableColumn::isWholeNumber)
                        .map(bounds::of)
                        .map(range -> !(range.lower() instanceof BigDecimal lower
                                        && range.upper() instanceof BigDecimal upper)
                                || column.getValue().mayLieBetween(lower.longValue(), upper.longValue()))
                        .orElse(true));
    }

    private void follow(
            PrivacyDeclaration.Link link,
            DeltaReferencedFile file,
            ParquetFile parquet,
            StoredLeaves leaves,
            FileMatches from,
            RowLinks links) {
        RoaringBitmap rows = from.rows();
        if (rows.isEmpty()) {
            return;
        }
        Map<Long, Integer> identities = from.identityByRow();
        DeltaSubjectMatcher.partitionValue(file.action(), link.toColumn())
                .ifPresent(value -> identities.forEach((row, identity) -> links.add(identity, row, link, value)));
        leaves.of(link.toColumn())
                .forEach(leaf -> new ColumnSearch(parquet, leaf)
                        .forEachValue(
                                row -> rows.contains((int) row),
                                (value, row) -> links.add(requireNonNull(identities.get(row)), row, link, value)));
    }
}
