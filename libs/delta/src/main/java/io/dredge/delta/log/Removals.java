package io.dredge.delta.log;

import io.dredge.delta.actions.LogAction;
import io.dredge.storage.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;

/** Reads what only a table's history holds. The commits that merely add files are left out, as their summaries show. */
public final class Removals {
    private Removals() {}

    /** Visits, in order and with their versions, the actions of the commits from one on that remove or have change files. */
    public static void read(DeltaLog log, long from, ObjLongConsumer<LogAction> visitor) {
        List<StoredFile> commits = log.commits(from, log.head().version());
        List<LogFileSummary> summaries = log.reader().summaries(commits);
        List<StoredFile> chosen = new ArrayList<>();
        Map<StoredFile, Long> versions = new HashMap<>();
        for (int at = 0; at < commits.size(); at++) {
            if (summaries.get(at).removes() > 0 || summaries.get(at).changeFiles() > 0) {
                chosen.add(commits.get(at));
                versions.put(commits.get(at), from + at);
            }
        }
        log.reader().read(chosen, (file, action) -> visitor.accept(action, Objects.requireNonNull(versions.get(file))));
    }
}
