package io.dredge.tables.erasure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.SearchPlan;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.TableSearch;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupedSearchTest {
    private static final long MEGABYTE = 1 << 20;

    /** Every file has ten rows and holds someone. One further file of five rows is ruled out. */
    private static final class Files extends GroupedSearch<String> {
        private final List<String> locations;
        private final long bytes;

        Files(int count, long bytes) {
            super(String.class);
            Random random = new Random(1);
            locations = Stream.generate(() -> "s3://lake/sales/orders/data/day=2027-01-02/"
                            + new UUID(random.nextLong(), random.nextLong()) + ".parquet")
                    .limit(count)
                    .toList();
            this.bytes = bytes;
        }

        @Override
        protected SearchResult.Coverage list(Consumer<Entry<String>> toScan, SearchResultCollector ruledOut) {
            locations.forEach(location -> toScan.accept(new Entry<>(location, bytes, 1)));
            ruledOut.count(5, false, Map.of());
            return new SearchResult.Coverage("state", 7, List.of(), 1);
        }

        @Override
        protected long scan(List<String> files, SearchResultCollector results) {
            for (String file : files) {
                results.count(10, true, Map.of(0, 1L));
                results.add(new MatchedFile(file, bytes, true, Map.of(), ""));
            }
            return files.size();
        }

        @Override
        protected SearchResult conclude(SearchResultCollector results, SearchResult.Coverage coverage) {
            return results.findings(coverage, false, List.of(), null);
        }
    }

    @Test
    void aSmallTableIsOneGroupAndManyTinyFilesAreSeveral() {
        assertThat(new Files(100, MEGABYTE).plan(TableSearch.GROUP_BYTES).groups())
                .hasSize(1);
        assertThat(new Files(5_000, 100).plan(TableSearch.GROUP_BYTES).groups()).hasSize(3);
    }

    @Test
    void aHugeTableGetsAtMostAThousandGroupsThatListEachFileOnceInAFewBytes() {
        Files files = new Files(20_000, 1_000 * MEGABYTE);

        SearchPlan plan = files.plan(TableSearch.GROUP_BYTES);
        SearchResult found = files.complete(plan);

        assertThat(plan.groups()).hasSizeBetween(500, 1_000);
        assertThat(plan.groups().stream()
                        .mapToLong(group -> group.content().length)
                        .sum())
                .isLessThan(20_000 * 40);
        assertThat(found.holders().stream().map(MatchedFile::location).toList())
                .isEqualTo(files.locations.stream().sorted().toList());
        assertThat(found.coverage().files()).isEqualTo(20_001);
        assertThat(found.current()).isEqualTo(new SearchResult.Matches(200_000, Map.of(0, 20_000L)));
        assertThat(found.stored().rows()).isEqualTo(200_005);
    }

    @Test
    void oneGroupsResultCannotStandInForAnothers() {
        Files files = new Files(2, MEGABYTE);
        SearchPlan plan = files.plan(1);
        SearchPlan.GroupResult first = files.scan(plan.groups().get(0));

        assertThatThrownBy(() -> files.join(plan.summary(), List.of(first, first)))
                .hasMessageContaining("lacks one result for each");
    }
}
