package io.dredge.tables.erasure;

import io.dredge.core.cleanup.TableFolder;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.LookupKeyConsumer;
import io.dredge.core.erasure.PhoneNumbers;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.SearchScope;
import io.dredge.core.erasure.StoredFilters;
import io.dredge.core.erasure.TableSearch;
import io.dredge.storage.LocalStorage;
import io.dredge.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A table format for tests. A file on disk gives only its size and time, and every column has the values kept here. */
final class ValueFiles {
    private final Path folder;
    final Map<String, List<?>> values = new TreeMap<>();
    String reading = "first";
    String entry = "first";
    long fileBytes = 1 << 20;

    ValueFiles(Path folder) {
        this.folder = folder;
    }

    Path write(String name, List<?> rows) {
        values.put(name, rows);
        try {
            return Files.writeString(folder.resolve(name), name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    TableSearch.FilterUpdate build(PrivacyDeclaration declaration, PhoneNumbers phones, StoredFilters filters) {
        return new Search(IdentitySearch.recording(declaration, phones, LookupKeyConsumer.IGNORING), SearchScope.PRUNED)
                .updateFilters(filters);
    }

    SearchResult search(IdentitySearch search, SearchScope scope) {
        Search steps = new Search(search, scope);
        return steps.complete(steps.plan(Long.MAX_VALUE));
    }

    SearchResultCollector scanCandidates(IdentitySearch search) {
        Search steps = new Search(search, SearchScope.THOROUGH);
        SearchResultCollector results = new SearchResultCollector();
        steps.scanCandidates(check -> steps.list(check, results), results);
        return results;
    }

    private final class Search extends GroupedSearch<String> implements FilterableFiles<String> {
        private final SubjectMatcher subjects;
        private final SearchScope scope;

        Search(IdentitySearch search, SearchScope scope) {
            super(String.class);
            this.scope = scope;
            subjects = new SubjectMatcher(search, List::of, column -> Optional.empty(), column -> Stream.of()) {};
        }

        @Override
        protected SearchResult.Coverage list(Consumer<Entry<String>> toScan, SearchResultCollector ruledOut) {
            values.keySet().forEach(name -> toScan.accept(new Entry<>(name, fileBytes, 1)));
            return new SearchResult.Coverage("", 0, List.of(), 0);
        }

        @Override
        protected long scan(List<String> names, SearchResultCollector results) {
            for (String name : names) {
                DecodedRows rows = new DecodedRows(subjects, Set.of());
                values.get(name).forEach(value -> rows.add((column, action) -> action.accept(value)));
                new FileScan(subjects, rows)
                        .report(
                                results,
                                new FileScan.Listed(name, fileBytes, rows.rows(), true, true),
                                false,
                                () -> "");
            }
            return names.size();
        }

        @Override
        protected SearchResult conclude(SearchResultCollector results, SearchResult.Coverage coverage) {
            return results.findings(coverage);
        }

        @Override
        protected Optional<FilterableFiles<String>> filterable() {
            return Optional.of(this);
        }

        @Override
        public IdentitySearch search() {
            return subjects.search();
        }

        @Override
        public SearchScope scope() {
            return scope;
        }

        @Override
        public Storage storage() {
            return new LocalStorage();
        }

        @Override
        public List<TableFolder> folders() {
            return List.of(TableFolder.of(folder.toString()));
        }

        @Override
        public String reading() {
            return reading;
        }

        @Override
        public Optional<Description> describe(String name) {
            return Optional.of(new Description(List.of(folder.resolve(name).toString()), entry, true));
        }

        @Override
        public GroupedSearch<String> thoroughSearch(IdentitySearch search) {
            return new Search(search, SearchScope.THOROUGH);
        }
    }
}
