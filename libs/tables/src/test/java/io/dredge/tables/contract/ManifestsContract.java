package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.manifests.ManifestOptions;
import io.dredge.core.manifests.ManifestPlanner;
import io.dredge.core.manifests.ManifestSummary;
import io.dredge.core.manifests.Reindexable;
import java.util.List;
import org.junit.jupiter.api.Test;

@Covers(Reindexable.class)
interface ManifestsContract extends ContractFixture {
    @Test
    default void manifestsAreJoinedWhereTheFormatHasThem() {
        table().append(people(0, 10));
        if (!supports(Capability.MANIFESTS)) {
            assertThat(dredge().load().manifests().list()).isEmpty();
            return;
        }
        table().append(people(10, 20));
        Reindexable manifests = dredge().load().manifests();
        List<List<ManifestSummary>> groups =
                new ManifestPlanner(ManifestOptions.DEFAULTS, manifests.targetBytes()).plan(manifests.list());

        assertThat(dredge().load().manifests().rewrite(groups, (commit, counts) -> {}))
                .isEqualTo(1);

        assertThat(dredge().load().manifests().list())
                .extracting(ManifestSummary::entries)
                .containsExactly(4L);
        assertRowsAndWritable(people(0, 20));
    }
}
