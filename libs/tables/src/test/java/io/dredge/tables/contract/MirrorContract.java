package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.mirror.Mirrorable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@Covers(Mirrorable.class)
interface MirrorContract extends ContractFixture {
    @Test
    default void aMirrorNamesTheCurrentFilesAndNeverShowsADeletedRow() {
        if (!supports(Capability.MIRRORING)) {
            assertFails(ErrorCode.UNSUPPORTED, () -> dredge().load().mirror());
            return;
        }
        table().append(people(0, 10));

        assertThat(dredge().load().mirror().columns())
                .extracting(Mirrorable.Column::name)
                .isEqualTo(Person.COLUMNS);
        assertMirrors(10);

        table().delete(Person.of(4));
        try {
            assertMirrors(9);
        } catch (DredgeException e) {
            assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED);
            dredge().compact(Map.of());
            assertMirrors(9);
        }
    }

    private void assertMirrors(long rows) {
        List<Mirrorable.DataFile> files = new ArrayList<>();
        dredge().load().mirror().files(files::add);
        assertThat(files.stream().map(file -> ContractFixture.path(file.location())))
                .containsExactlyInAnyOrderElementsOf(table().dataFiles());
        assertThat(files.stream().mapToLong(Mirrorable.DataFile::rows).sum()).isEqualTo(rows);
    }
}
