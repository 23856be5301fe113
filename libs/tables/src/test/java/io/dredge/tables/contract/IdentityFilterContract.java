package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Erasable;
import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PhoneNumbers;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchScope;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.core.erasure.TableSearch.FilterUpdate;
import io.dredge.tables.erasure.MemoryFilters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Adds identity filters to what erasure needs of a format. */
@Covers(Erasable.class)
interface IdentityFilterContract extends ErasureContract {
    @Test
    default void filtersChangeWhatASearchReadsAndNotWhatItFinds() {
        fill();
        table().delete(Person.of(6));
        Map<String, List<String>> columns = new HashMap<>();
        dredge().leafColumns().stream()
                .filter(column -> Set.of("id", "email", "customer", "region").contains(column.name()))
                .forEach(column -> columns.put(column.name(), List.of(column.id())));
        PrivacyDeclaration declaration = new PrivacyDeclaration(columns, List.of(), List.of());
        MemoryFilters filters = new MemoryFilters();
        assertThat(update(declaration, filters).unreadable()).isZero();
        assertThat(update(declaration, filters).built()).isZero();
        table().append(people(20, 21));

        Erasable erasable = dredge().load().erasure();
        for (Identity wanted : List.of(
                Identity.found("email", SUBJECT.email()),
                Identity.found("email", Person.of(6).email()),
                Identity.found("email", Person.of(20).email()),
                Identity.found("customer", Person.of(13).customer()),
                Identity.found("id", "6"),
                Identity.found("region", "eu"))) {
            IdentitySearch search = new IdentitySearch(
                    new SubjectIdentities(Map.of(REQUEST, List.of(wanted)), same -> same), declaration);
            for (SearchScope scope : List.of(SearchScope.PRUNED, SearchScope.THOROUGH)) {
                SearchResult filtered = erasable.search(search.withFilters(filters), scope);
                assertThat(filtered.holders()).isNotEmpty();
                assertThat(filtered)
                        .usingRecursiveComparison()
                        .ignoringFields("coverage.filesRuledOut")
                        .isEqualTo(erasable.search(search, scope));
                if (scope.trustsStatistics() && !wanted.type().equals("id")) {
                    assertThat(filtered.coverage().filesRuledOut()).isPositive();
                }
            }
        }
        assertThat(filters.distrusted).isFalse();
    }

    @Test
    default void aFilterGoesWhenItsFileIsErasedOrOverwritten() throws IOException {
        table().append(people(0, 10));
        MemoryFilters filters = new MemoryFilters();
        IdentitySearch search = searchFor(SUBJECT).withFilters(filters);
        assertThat(update(search.declaration(), filters).built()).isEqualTo(2);

        dredge().erase(search);

        assertThat(dredge().searchThoroughly(search).foundAnyone()).isFalse();
        assertThat(filters.filters).hasSize(1);
        assertThat(dredge().search(search).coverage().filesRuledOut()).isOne();
        for (Path file : table().dataFiles()) {
            Files.setLastModifiedTime(file, FileTime.fromMillis(1));
        }
        assertThat(dredge().search(search).coverage().filesRuledOut()).isZero();
    }

    private FilterUpdate update(PrivacyDeclaration declaration, MemoryFilters filters) {
        return dredge().load().erasure().updateFilters(declaration, PhoneNumbers.NO_REGION, filters);
    }
}
