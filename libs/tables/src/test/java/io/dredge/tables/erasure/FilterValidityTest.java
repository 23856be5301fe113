package io.dredge.tables.erasure;

import static io.dredge.core.erasure.PhoneNumbers.NO_REGION;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentityFormat;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.PhoneNumbers;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchScope;
import io.dredge.core.erasure.SubjectIdentities;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a filter counts, and when its file is read instead. */
class FilterValidityTest {
    private static final Identity ANN = Identity.found("email", "ann@x.example");

    @TempDir
    private Path folder;

    private final MemoryFilters filters = new MemoryFilters();
    private PrivacyDeclaration declaration = declaring(Map.of("email", List.of("a"), "phone", List.of("b")));
    private PhoneNumbers phones = NO_REGION;
    private ValueFiles table;
    private Path file;

    @BeforeEach
    void buildTheFilterOfAFileWithoutAnn() {
        table = new ValueFiles(folder);
        file = table.write("file", List.of("bob@x.example"));
        assertThat(build()).isOne();
        assertThat(search(SearchScope.PRUNED, ANN).coverage().filesRuledOut()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"time", "size", "lost", "entry", "reading", "column", "type", "region", "key"})
    void aFilterStopsCountingWhenAnythingThatItWasBuiltFromChanges(String change) throws IOException {
        FileTime written = Files.getLastModifiedTime(file);
        switch (change) {
            case "time" ->
                Files.setLastModifiedTime(
                        file, FileTime.from(written.toInstant().plusSeconds(1)));
            case "size" -> Files.setLastModifiedTime(Files.writeString(file, "longer"), written);
            case "lost" -> Files.delete(file);
            case "entry" -> table.entry = "second";
            case "reading" -> table.reading = "second";
            case "column" -> declaration = declaring(Map.of("email", List.of("a", "c"), "phone", List.of("b")));
            case "type" -> declaration = declaring(Map.of("email", List.of("b"), "phone", List.of("a")));
            case "region" -> phones = PhoneNumbers.of("GB");
            default -> filters.secret = "second";
        }
        Set<Long> outdated = Set.copyOf(filters.filters.keySet());

        assertTheFileIsRead();
        assertThat(build()).isEqualTo(change.equals("lost") ? 0 : 1);
        assertThat(filters.filters.keySet()).noneMatch(outdated::contains);
    }

    @Test
    void aFilterWithAnyByteChangedOrMissingIsNotUsedAndIsRemoved() {
        long id = filters.filters.firstKey();
        byte[] sound = filters.filters.get(id);
        for (int at = 0; at < sound.length; at++) {
            byte[] changed = sound.clone();
            changed[at] ^= 1;
            for (byte[] damaged : List.of(changed, Arrays.copyOf(sound, Math.max(1, at)))) {
                filters.filters.put(id, damaged);
                assertTheFileIsRead();
                assertThat(filters.filters).isEmpty();
            }
        }
    }

    @Test
    void anotherFilesFilterIsNotUsed() {
        byte[] withoutAnn = filters.filters.values().iterator().next();
        table.write("other", List.of(ANN.value()));
        build();
        filters.filters.replaceAll((id, own) -> withoutAnn);

        assertThat(MatchedFile.locations(search(SearchScope.PRUNED, ANN).holders()))
                .containsExactly("other");
    }

    @Test
    void aRequestThatGivesOnlyAHashReadsEveryFile() {
        Identity digest = Identity.parse("email", IdentityFormat.MD5.apply("bob@x.example"), "md5");
        Identity keyed = Identity.found("email", "bob@x.example").toKeyed(same -> same, NO_REGION, Set.of());

        assertThat(search(SearchScope.PRUNED, ANN, digest).holders()).hasSize(1);
        assertThat(search(SearchScope.PRUNED, ANN, keyed).holders()).hasSize(1);
    }

    @Test
    void aColumnOfTwoTypesGetsNoFilters() {
        declaration = declaring(Map.of("email", List.of("a"), "phone", List.of("a")));

        assertThat(build()).isZero();
        assertThat(filters.filters).isEmpty();
    }

    @Test
    void aFileThatCannotBeReadGetsNoFilter() {
        table.write("torn", new AbstractList<String>() {
            @Override
            public String get(int row) {
                return List.of("bob@x.example").get(row);
            }

            @Override
            public int size() {
                return 2;
            }
        });

        assertThat(table.build(declaration, phones, filters).unreadable()).isOne();
        assertThat(filters.filters).hasSize(1);
    }

    @Test
    void aSearchOfNewFilesUsesNoFilter() {
        table.values.put("file", List.of(ANN.value()));

        assertThat(search(SearchScope.since(0), ANN).holders()).hasSize(1);
    }

    @Test
    void aMatchInTheSampleMakesTheSearchDistrustEveryFilterAndReadEverything() {
        IntStream.range(0, 20).forEach(number -> table.write("file-" + number, List.of("bob@x.example")));
        build();
        assertThat(search(SearchScope.THOROUGH, ANN).coverage().filesRuledOut()).isEqualTo(21 - 5);
        table.values.replaceAll((name, rows) -> List.of(ANN.value()));

        SearchResult found = search(SearchScope.THOROUGH, ANN);

        assertThat(found.holders()).hasSize(21);
        assertThat(found.stored().rows()).isEqualTo(21);
        assertThat(found.coverage()).isEqualTo(new SearchResult.Coverage("", 0, List.of(), 21));
        assertThat(filters.distrusted).isTrue();
    }

    @Test
    void aLargeFilesFilterIsSmallHoldsEveryValueAndIsReadOnlyInPart() {
        declaration = declaring(Map.of("id", List.of("a")));
        int rows = 600_000;
        table.fileBytes = 100L * rows;
        table.write("file", IntStream.range(0, rows).boxed().toList());
        build();
        filters.bytesRead = 0;

        assertThat(filters.filters.values().iterator().next().length).isLessThan((int) (table.fileBytes / 50));
        assertThat(search(SearchScope.PRUNED, Identity.found("id", "-1"))
                        .coverage()
                        .filesRuledOut())
                .isOne();
        assertThat(filters.bytesRead).isLessThanOrEqualTo(4 * 2048);
        table.values.put("file", List.of());
        assertThat(IntStream.iterate(rows - 1, id -> id >= 0, id -> id - 9_973))
                .allMatch(id -> search(SearchScope.PRUNED, Identity.found("id", id.toString()))
                                .coverage()
                                .filesRuledOut()
                        == 0);
    }

    @Test
    void aBatchOfAThousandStillRulesOutMostFilesOfWideRows() {
        declaration = declaring(Map.of("id", List.of("a")));
        for (int number = 0; number < 50; number++) {
            table.write(
                    "file-" + number,
                    IntStream.range(number * 500, number * 500 + 500).boxed().toList());
        }
        build();
        Identity[] absent = IntStream.range(0, 1_000)
                .mapToObj(number -> Identity.found("id", "absent-" + number))
                .toArray(Identity[]::new);

        assertThat(search(SearchScope.PRUNED, absent).coverage().filesRuledOut())
                .isGreaterThan(45);
    }

    @Test
    void aScanOfManyCandidatesOpensTheFiltersOnceAndReadsEachFileOnce() {
        IntStream.range(0, 4_100).forEach(number -> table.values.put("new-" + number, List.of(ANN.value())));
        SubjectIdentities ann = new SubjectIdentities(Map.of(new UUID(0, 1), List.of(ANN)), same -> same);
        filters.inventories = 0;

        SearchResult found = table.scanCandidates(new IdentitySearch(ann, declaration).withFilters(filters))
                .findings(new SearchResult.Coverage("", 0, List.of(), 0));

        assertThat(found.holders()).hasSize(4_100);
        assertThat(found.stored().rows()).isEqualTo(4_101);
        assertThat(filters.inventories).isOne();
    }

    private void assertTheFileIsRead() {
        table.values.put("file", List.of(ANN.value()));
        SearchResult found = search(SearchScope.PRUNED, ANN);
        assertThat(found.holders()).hasSize(1);
        assertThat(found.coverage().filesRuledOut()).isZero();
    }

    private long build() {
        return table.build(declaration, phones, filters).built();
    }

    private SearchResult search(SearchScope scope, Identity... people) {
        SubjectIdentities subjects =
                new SubjectIdentities(Map.of(new UUID(0, 1), List.of(people)), same -> same, phones);
        return table.search(new IdentitySearch(subjects, declaration).withFilters(filters), scope);
    }

    private static PrivacyDeclaration declaring(Map<String, List<String>> columns) {
        return new PrivacyDeclaration(columns, List.of(), List.of());
    }
}
