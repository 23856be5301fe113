package io.dredge.hudi.erasure;

import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.ReplacementFile;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.core.erasure.SearchScope;
import io.dredge.hudi.commit.BaseFileRewrite;
import io.dredge.hudi.commit.RewrittenFile;
import io.dredge.hudi.commit.TableLock;
import io.dredge.hudi.compaction.HudiCompaction;
import io.dredge.hudi.erasure.HudiRowRemoval.Matched;
import io.dredge.hudi.files.SliceRewriter.Target;
import io.dredge.hudi.state.HudiTableState;
import io.dredge.hudi.state.ReadableVersions;
import io.dredge.tables.StepJson;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The steps in which an erasure gives new base files to the file groups that hold its people. */
record HudiErasureRewrite(HudiTableState table, TableLock lock, IdentitySearch search) {
    /** The detail of a {@link ReplacementFile} for which a file was written. */
    record Output(RewrittenFile file, List<Matched> matched) {}

    /** Starts the instant. A slice is rewritten whole, so only one of its matched files gets the target as its detail, and the slice's size. */
    List<MatchedFile> start(List<MatchedFile> matchedFiles) {
        Set<ReadableVersions.Span> holding = HudiTableSearch.spansOf(table, MatchedFile.locations(matchedFiles));
        HudiHistoryLoss.of(table, holding).requireAllowed(search);
        Map<String, String> groupOf = new HashMap<>();
        holding.forEach(span -> table.locations(span.slice())
                .forEach(file -> groupOf.put(file, span.slice().groupId())));
        // A writer may have given the group a new slice since the search, with the same rows.
        Set<String> groups = matchedFiles.stream()
                .filter(MatchedFile::current)
                .flatMap(file -> Stream.ofNullable(groupOf.get(file.location())))
                .collect(Collectors.toSet());
        if (groups.isEmpty()) {
            return matchedFiles;
        }
        runPlansInTheWay(groups);
        Map<String, Target> targets = new HashMap<>();
        new BaseFileRewrite(lock)
                .start(groups)
                .forEach(target -> targets.put(target.slice().groupId(), target));
        List<MatchedFile> started = new ArrayList<>(matchedFiles);
        started.replaceAll(file -> {
            Target target = file.current() ? targets.remove(groupOf.get(file.location())) : null;
            return target == null
                    ? file
                    : new MatchedFile(
                            file.location(), target.slice().bytes(), true, file.rows(), StepJson.write(target));
        });
        return started;
    }

    /** The written file goes with its instant if that is rolled back, so the job is not given its location. */
    ReplacementFile rewrite(MatchedFile matchedFile) {
        // A search gives the id of the file's group, which never ends as JSON does.
        if (!matchedFile.detail().endsWith("}")) {
            return new ReplacementFile(matchedFile, null, "");
        }
        Map<String, Matched> matched = new HashMap<>();
        RewrittenFile file = new BaseFileRewrite(lock)
                .write(
                        StepJson.read(matchedFile.detail(), Target.class),
                        new HudiRowRemoval(search, rows -> matched.put(rows.group(), rows)));
        return new ReplacementFile(matchedFile, null, StepJson.write(new Output(file, List.copyOf(matched.values()))));
    }

    /** @param mark of the search that found the matched files */
    void commit(List<ReplacementFile> replacements, long mark) {
        SearchResultCollector late = searchSince(table, mark);
        search.requireConfirmed(late);
        replacements.forEach(replacement -> late.add(replacement.holder()));
        Set<ReadableVersions.Span> holding = HudiTableSearch.spansOf(table, MatchedFile.locations(late.holders()));
        HudiHistoryLoss.of(table, holding).requireAllowed(search);
        Set<String> groups = currentGroups(holding);
        if (runPlansInTheWay(groups)) {
            // The rows may be in other file groups now.
            HudiTableState now = table.reload();
            groups.addAll(currentGroups(HudiTableSearch.spansOf(
                    now, MatchedFile.locations(searchSince(now, mark).holders()))));
        }
        List<Output> outputs = replacements.stream()
                .filter(replacement -> !replacement.detail().isEmpty())
                .map(replacement -> StepJson.read(replacement.detail(), Output.class))
                .filter(output -> groups.contains(output.file().file().asSlice().groupId())
                        && lock.table()
                                .pending(output.file().file().asSlice().instant())
                                .isPresent())
                .toList();
        HudiRowRemoval removal = HudiRowRemoval.ofConfirmedRows(search);
        BaseFileRewrite rewrite = new BaseFileRewrite(lock);
        if (groups.isEmpty()) {
            rewrite.withdraw();
        } else if (outputs.size() == groups.size()) {
            outputs.forEach(output -> output.matched().forEach(removal.review()));
            rewrite.commit(outputs.stream().map(Output::file).toList(), removal);
        } else {
            // A file group that was not part of the start can only be rewritten under a later instant.
            rewrite.run(groups, removal);
        }
    }

    /** Runs the pending compactions and clusterings if they would stop the erasure, and says whether it did. */
    private boolean runPlansInTheWay(Set<String> groups) {
        Set<String> claimed = table.plans().claimed();
        boolean inTheWay = !Collections.disjoint(claimed, groups) || (!table.isModern() && !claimed.isEmpty());
        if (inTheWay) {
            new HudiCompaction(table, lock).runScheduled();
        }
        return inTheWay;
    }

    private SearchResultCollector searchSince(HudiTableState now, long mark) {
        return new HudiTableSearch(now, search, SearchScope.since(mark)).among(span -> true);
    }

    private static Set<String> currentGroups(Collection<ReadableVersions.Span> spans) {
        return spans.stream()
                .filter(span -> span.until() == null)
                .map(span -> span.slice().groupId())
                .collect(Collectors.toCollection(HashSet::new));
    }
}
