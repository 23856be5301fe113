package io.dredge.tables.contract;

import static io.dredge.tables.contract.Person.people;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.error.ErrorCode;
import io.dredge.core.refs.Branchable;
import io.dredge.core.refs.Ref;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@Covers(Branchable.class)
interface RefsContract extends ContractFixture {
    @Test
    default void aTagKeepsItsVersionUntilItIsRemoved() {
        if (!supports(Capability.TAGS)) {
            assertFails(ErrorCode.UNSUPPORTED, () -> dredge().load().refs());
            return;
        }
        String tagged = table().append(people(0, 10));
        List<Path> files = table().dataFiles();
        // A Hudi savepoint must be named after its version.
        Ref tag = new Ref(tagged, Ref.Type.TAG, tagged, null, null, null);
        dredge().load().refs().put(tag);
        table().append(people(10, 20));
        dredge().compact(Map.of());

        dredge().expire(1);
        assertThat(dredge().load().refs().refs()).contains(tag);
        assertThat(table().rowsAt(tagged)).isEqualTo(people(0, 10));

        dredge().load().refs().remove(tag.name());
        dredge().expire(1);
        assertThat(files).noneMatch(Files::exists);
        assertThat(table().rows()).isEqualTo(people(0, 20));
    }

    @Test
    default void aBranchMovesOnlyForward() {
        String first = table().append(people(0, 1));
        Ref branch = new Ref("audit", Ref.Type.BRANCH, first, null, null, null);
        if (!supports(Capability.BRANCHES)) {
            assertFails(ErrorCode.UNSUPPORTED, () -> dredge().load().refs().put(branch));
            return;
        }
        dredge().load().refs().put(branch);
        String second = table().append(people(1, 2));

        dredge().load().refs().fastForward("audit", second);

        assertFails(ErrorCode.WRONG_STATE, () -> dredge().load().refs().fastForward("audit", first));
        assertThat(dredge().load().history().find("audit").orElseThrow().version())
                .isEqualTo(second);
    }
}
