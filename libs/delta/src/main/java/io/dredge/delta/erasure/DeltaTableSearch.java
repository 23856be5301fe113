package io.dredge.delta.erasure;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.core.cleanup.ParallelCalls;
import io.dredge.core.erasure.MatchedFile;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchResultCollector;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.cleanup.LogRetention;
import io.dredge.delta.log.DeltaLog;
import io.dredge.delta.log.DeltaSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One search of a table's files and log. */
record DeltaTableSearch(DeltaLog log, DeltaSubjectMatcher subjectMatcher) {
    /** @param from the first version whose commit and new files are searched */
    SearchResult run(long from, boolean thorough) {
        DeltaSnapshot head = log.head();
        head.requireReadable();
        new LogRetention(log, Instant.now()).requireWhole();
        SearchResultCollector results = new SearchResultCollector();
        List<DeltaReferencedFile> files = List.copyOf(DeltaReferencedFile.of(log, from));
        List<DeltaReferencedFile> matchedFiles = matchesAmong(files, results, thorough);
        LogSearch traces = new LogSearch(log, subjectMatcher, from);
        List<DeltaReferencedFile> current =
                matchedFiles.stream().filter(DeltaReferencedFile::current).toList();
        long newest = Math.max(
                traces.newest(),
                matchedFiles.stream()
                        .mapToLong(DeltaReferencedFile::lastVersion)
                        .max()
                        .orElse(-1));
        boolean named = current.stream().anyMatch(file -> subjectMatcher.inName(file.action()));
        List<String> versions = LongStream.rangeClosed(log.firstCommit(), head.version())
                .mapToObj(Long::toString)
                .toList();
        return results.findings(
                new SearchResult.Coverage(log.state(), head.version() + 1, versions, files.size()),
                traces.foundAnyone(),
                newest < 0 ? List.of() : losses(named ? newest + 1 : newest, !current.isEmpty(), named),
                obstacle(results.holders()).orElse(null));
    }

    List<DeltaReferencedFile> matchesAmong(
            List<DeltaReferencedFile> files, SearchResultCollector results, boolean thorough) {
        DeltaFileSearch search = new DeltaFileSearch(log.head(), subjectMatcher, results, thorough);
        Queue<DeltaReferencedFile> matchedFiles = new ConcurrentLinkedQueue<>();
        ParallelCalls.forEach(files, file -> {
            if (search.search(file)) {
                matchedFiles.add(file);
            }
        });
        return List.copyOf(matchedFiles);
    }

    private List<String> losses(long lastDropped, boolean deletes, boolean named) {
        List<String> losses = new ArrayList<>();
        losses.add("Versions " + Math.min(log.firstCommit(), lastDropped) + " to " + lastDropped
                + " leave the table's history, and can no longer be read or restored"
                + (named ? ". The last is the delete itself, as a path or partition value holds the person" : ""));
        losses.add("A stream or change feed reader that has not passed version " + lastDropped
                + " when the grace ends must start again from a fresh snapshot. An immediate request has no grace");
        losses.add(
                "A Spark stream reads its last batch again when it restarts. If that batch began at or before version "
                        + lastDropped
                        + ", the stream cannot restart from its checkpoint, even if it had read everything");
        if (lastDropped > 0) {
            losses.add("A write that is still running, and began before version " + lastDropped
                    + " was committed, fails and can be run again");
        }
        if (deletes) {
            losses.add(
                    log.head().metadata().changeFeed()
                            ? "The change feed shows no row for the delete, so copies downstream need their own erasure. A stream of appends needs skipChangeCommits to pass it"
                            : "A stream needs the option skipChangeCommits to pass the delete");
        }
        return losses;
    }

    private Optional<String> obstacle(List<MatchedFile> matchedFiles) {
        DeltaSnapshot head = log.head();
        List<DeltaMatchedRows> current = matchedFiles.stream()
                .filter(MatchedFile::current)
                .map(matchedFile -> DeltaLogJson.read(matchedFile.detail(), DeltaMatchedRows.class))
                .toList();
        if (!current.isEmpty() && head.metadata().appendOnly()) {
            return Optional.of(
                    "The table is append-only (delta.appendOnly), so no row may be taken out of it. Unset the property");
        } else if (Stream.of(head.metadata(), head.txns(), head.domains())
                .map(DeltaLogJson.MAPPER::<JsonNode>valueToTree)
                .anyMatch(subjectMatcher::inAnyText)) {
            return Optional.of("The table's schema, properties or transaction ids name the person. Change them");
        } else if (current.stream()
                .anyMatch(held -> held.rows().getLongCardinality() < head.rowsIn(held.file())
                        && held.file().partition().values().stream()
                                .anyMatch(value -> value != null
                                        && subjectMatcher.mentions().in(value)))) {
            return Optional.of("A partition column that is not declared as an identity holds the person. Declare it");
        }
        return subjectMatcher
                .search()
                .declaration()
                .unblankable(subjectMatcher.columns())
                .filter(column -> !current.isEmpty())
                .map(column -> "The column '" + column.name() + "' cannot be blanked: it is a partition column, a map"
                        + " key, NOT NULL, generated or named by a constraint. Change the table or its declaration");
    }
}
