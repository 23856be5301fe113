package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.cleanup.Cleanable;
import io.dredge.core.cleanup.Locations;
import io.dredge.core.cleanup.TableLayout;
import io.dredge.core.cleanup.VersionGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

@Covers(Cleanable.class)
interface CleanupContract extends ContractFixture {
    @Test
    default void expiryDeletesOnlyWhatNoKeptVersionNeeds() {
        List<String> versions = fill();
        List<Path> replaced = table().dataFiles();
        dredge().compact(Map.of());

        dredge().expire(2);
        assertThat(dredge().load().history().find(versions.get(0))).isEmpty();
        assertThat(table().rowsAt(versions.get(1))).isEqualTo(people(0, 20));

        dredge().expire(1);
        assertThat(replaced).noneMatch(Files::exists);
        assertThat(dredge().load().cleanup().history().versions())
                .extracting(VersionGraph.Version::id)
                .containsExactly(table().version());
        assertRowsAndWritable(people(0, 20));
    }

    @Test
    default void everyVersionCanBeReadWithoutTheFilesThatAreUnreachable() throws IOException {
        List<String> versions = fill();
        String deleted = table().delete(Person.of(4));
        dredge().compact(Map.of());
        Path orphan = Files.writeString(table().dataFiles().get(0).resolveSibling("left-behind.tmp"), "x");
        Set<Path> reachable = dredge().reachableFiles();
        TableLayout layout = dredge().load().cleanup().layout();
        Path root = ContractFixture.path(dredge().load().ref().location());

        for (Path file : storedFiles()) {
            if (!reachable.contains(file)
                    && !layout.isHidden(root.relativize(file).toString())) {
                Files.delete(file);
            }
        }

        assertThat(orphan).doesNotExist();
        assertThat(table().dataFiles()).allMatch(file -> layout.isOwn(Locations.canonical("file://" + file)));
        assertThat(table().rowsAt(versions.get(0))).isEqualTo(people(0, 10));
        assertThat(table().rowsAt(deleted)).isEqualTo(people(0, 20, 4));
        assertRowsAndWritable(people(0, 20, 4));
    }
}
