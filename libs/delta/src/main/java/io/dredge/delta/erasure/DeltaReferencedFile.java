package io.dredge.delta.erasure;

import io.dredge.core.erasure.MatchedFile;
import io.dredge.delta.actions.FileAction;
import io.dredge.delta.actions.LogAction;
import io.dredge.delta.cleanup.DeltaFileWalk;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.DeltaSnapshot;
import io.dredge.delta.log.Removals;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;

/**
 * A data or change file that a retained version needs.
 *
 * @param lastVersion the newest version that needs it
 * @param changeData it holds rows of the change feed
 */
record DeltaReferencedFile(String location, FileAction action, long lastVersion, boolean current, boolean changeData) {
    static List<DeltaReferencedFile> matched(Collection<DeltaReferencedFile> files, List<MatchedFile> matchedFiles) {
        Set<String> locations = MatchedFile.locations(matchedFiles);
        return files.stream()
                .filter(file -> locations.contains(file.location()))
                .toList();
    }

    /** Each file once, whatever vectors it has had. Given a version, only the files that commits from it on name. */
    static Collection<DeltaReferencedFile> of(DeltaLog log, long from) {
        DeltaSnapshot head = log.head();
        Map<String, DeltaReferencedFile> files = new LinkedHashMap<>();
        Set<String> added = new HashSet<>();
        boolean all = from <= log.firstRetained();
        long oldest = log.firstRetained();
        boolean feedReadsRemoved = DeltaFileWalk.feedReadsRemoved(log, oldest);
        ObjLongConsumer<LogAction> visitor = (action, version) -> {
            if (action.add() != null && !all) {
                added.add(head.locationOf(action.add()));
            } else if (action.cdc() != null) {
                String location = head.locationOf(action.cdc());
                files.put(location, new DeltaReferencedFile(location, action.cdc(), version, false, true));
            } else if (action.remove() != null
                    && (version > oldest || (feedReadsRemoved && action.remove().dataChange()))) {
                String location = head.locationOf(action.remove());
                long last = Math.max(oldest, version - 1);
                if (all || added.contains(location)) {
                    files.put(location, new DeltaReferencedFile(location, action.remove(), last, false, false));
                }
            }
        };
        if (all) {
            Removals.read(log, oldest, visitor);
        } else {
            log.read(from, head.version(), visitor);
        }
        if (all || !added.isEmpty()) {
            head.forEachFile(file -> {
                String location = head.locationOf(file);
                if (all || added.contains(location)) {
                    files.put(location, new DeltaReferencedFile(location, file, head.version(), true, false));
                }
            });
        }
        return files.values();
    }
}
