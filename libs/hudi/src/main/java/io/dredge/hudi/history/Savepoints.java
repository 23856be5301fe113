package io.dredge.hudi.history;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.refs.Branchable;
import io.dredge.core.refs.Ref;
import io.dredge.hudi.commit.TableLock;
import io.dredge.hudi.commit.WriteClientFactory;
import io.dredge.hudi.state.HudiTableState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hudi.table.action.savepoint.SavepointHelpers;

/** Savepoints as tags. One has no name but its instant, so that is what a tag must be called. */
public record Savepoints(HudiTableState table, TableLock lock) implements Branchable {
    @Override
    public List<Ref> refs() {
        Stream<Ref> main = table.head().stream().map(head -> Ref.branch("main", head));
        Stream<Ref> saved = table.versions().savepoints().stream().map(instant -> Ref.tag(instant, instant));
        return Stream.concat(main, saved).toList();
    }

    @Override
    public void put(Ref ref) {
        if (ref.type() != Ref.Type.TAG || !ref.name().equals(ref.version()) || ref.keepFor() != null) {
            throw new DredgeException(
                    ErrorCode.UNSUPPORTED,
                    "A Hudi table has savepoints only: a tag that is named after its version, " + ref.version()
                            + ", and never expires");
        }
        lock.run(hold -> {
            HudiTableState now = hold.table();
            if (!now.versions().savepoints().contains(ref.version())) {
                now.versions().requireReadable(ref.version());
                hold.change(() -> WriteClientFactory.table(now, Map.of())
                        .savepoint(WriteClientFactory.context(now), ref.version(), "dredge", ""));
            }
        });
    }

    @Override
    public void remove(String name) {
        lock.run(hold -> drop(hold, name));
    }

    @Override
    public void fastForward(String branch, String version) {
        throw new DredgeException(ErrorCode.UNSUPPORTED, "A Hudi table has no branches");
    }

    public static void drop(TableLock.Hold hold, String savepoint) {
        HudiTableState table = hold.table();
        if (table.versions().savepoints().contains(savepoint)) {
            hold.change(() -> SavepointHelpers.deleteSavepoint(WriteClientFactory.table(table, Map.of()), savepoint));
        }
    }
}
