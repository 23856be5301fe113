package io.dredge.coordinator.delta;

import com.fasterxml.jackson.core.JsonParser;
import io.dredge.delta.actions.DeltaLogJson;
import io.dredge.delta.actions.LogPaths;
import io.dredge.delta.log.LogDecoder;
import io.dredge.service.errors.JsonLimits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A commit file that a writer wants in the log. The coordinator judges no conflict: the writer does that, after it has
 * lost a race.
 *
 * @param added the locations of the files that it adds
 * @param borrowed the folders outside the table in which those lie
 * @param readsFiles its statement fails if files are rewritten while it runs
 */
record ProposedLogEntry(long version, byte[] content, List<String> added, Set<String> borrowed, boolean readsFiles) {
    static ProposedLogEntry parse(String root, long version, byte[] content) {
        requireWithinLimits(content);
        List<String> added = new ArrayList<>();
        Set<String> borrowed = new HashSet<>();
        AtomicBoolean readsFiles = new AtomicBoolean();
        try {
            LogDecoder.readLines("for version " + version, new ByteArrayInputStream(content), action -> {
                if (action.add() != null) {
                    added.add(LogPaths.resolve(root, action.add().path()));
                    ShallowCloneRecorder.folderOf(root, action.add()).ifPresent(borrowed::add);
                } else if (action.remove() != null && action.remove().dataChange()) {
                    readsFiles.set(true);
                } else if (action.commitInfo() != null
                        && action.commitInfo().path("operation").asText().equals("MERGE")) {
                    readsFiles.set(true);
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ProposedLogEntry(version, content, added, borrowed, readsFiles.get());
    }

    /** Actions are read one at a time, so the limit holds for the tokens of each, and for their number. */
    private static void requireWithinLimits(byte[] content) {
        int actions = 0;
        int tokens = 0;
        try (JsonParser parser = DeltaLogJson.MAPPER.createParser(content)) {
            while (parser.nextToken() != null) {
                if (++tokens > JsonLimits.MOST_TOKENS) {
                    throw JsonLimits.exceeded("an action has more than " + JsonLimits.MOST_TOKENS + " tokens");
                } else if (parser.getParsingContext().getNestingDepth() > JsonLimits.DEEPEST) {
                    throw JsonLimits.exceeded("an action has more than " + JsonLimits.DEEPEST + " levels");
                } else if (parser.getParsingContext().inRoot()) {
                    tokens = 0;
                    if (++actions > JsonLimits.MOST_TOKENS) {
                        throw JsonLimits.exceeded("the commit has more than " + JsonLimits.MOST_TOKENS + " actions");
                    }
                }
            }
        } catch (IOException malformed) {
            // Reading the actions stops at the same place, and names the entry.
        }
    }
}
