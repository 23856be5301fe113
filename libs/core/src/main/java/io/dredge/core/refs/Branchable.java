package io.dredge.core.refs;

import java.util.List;
import java.util.Optional;

/** A table's tags and branches. */
public interface Branchable {
    List<Ref> refs();

    default Optional<Ref> named(String name) {
        return refs().stream().filter(ref -> ref.name().equals(name)).findFirst();
    }

    /** Creates the ref, or sets the retention of the one that has its name, type and version. */
    void put(Ref ref);

    void remove(String name);

    /** Moves a branch to a descendant of its head. */
    void fastForward(String branch, String version);
}
