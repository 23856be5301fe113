package io.dredge.delta.erasure;

import io.dredge.delta.cleanup.Walk;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.FileAction;
import io.dredge.delta.log.Snapshot;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * A data or change file that a retained version needs.
 *
 * @param lastVersion the newest version that needs it
 * @param changeData it holds rows of the change feed
 */
record Tracked(String location, FileAction action, long lastVersion, boolean current, boolean changeData) {
    /** Each file once, whatever vectors it has had. Given a version, only the files that commits from it on name. */
    static Collection<Tracked> of(DeltaLog log, long from) {
        Snapshot head = log.head();
        Map<String, Tracked> files = new LinkedHashMap<>();
        Set<String> added = new HashSet<>();
        boolean all = from <= log.firstRetained();
        long oldest = log.firstRetained();
        boolean feedReadsRemoved = Walk.feedReadsRemoved(log, oldest);
        log.read(Math.max(from, oldest), head.version(), (action, version) -> {
            if (action.add() != null && !all) {
                added.add(head.locationOf(action.add()));
            } else if (action.cdc() != null) {
                String location = head.locationOf(action.cdc());
                files.put(location, new Tracked(location, action.cdc(), version, false, true));
            } else if (action.remove() != null
                    && (version > oldest || (feedReadsRemoved && action.remove().dataChange()))) {
                String location = head.locationOf(action.remove());
                if (all || added.contains(location)) {
                    files.put(
                            location,
                            new Tracked(location, action.remove(), Math.max(oldest, version - 1), false, false));
                }
            }
        });
        if (all || !added.isEmpty()) {
            head.forEachFile(file -> {
                String location = head.locationOf(file);
                if (all || added.contains(location)) {
                    files.put(location, new Tracked(location, file, head.version(), true, false));
                }
            });
        }
        return files.values();
    }
}
