package io.dredge.tables.erasure;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.dredge.core.erasure.SearchPlan.Group;
import io.dredge.tables.StepJson;
import io.dredge.tables.erasure.GroupedSearch.Entry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Packs files into groups while they are listed, so that only the last group's records are ever in memory. A group's
 * content is one or more gzip members, of JSON values one after another. An earlier release wrote one array, and
 * reads either form whole.
 */
final class SearchGroups<F> {
    /** Opening a file takes about as long as searching one of this size, so many small files also fill a group. */
    private static final long LEAST_FILE_WEIGHT = 1 << 20;

    /** A larger table gets larger groups, since a job stores and tracks each one. */
    private static final int MOST_GROUPS = 1000;

    private List<Group> groups = new ArrayList<>();
    private final List<Entry<F>> pending = new ArrayList<>();
    private long pendingWeight;
    private long fullWeight;

    SearchGroups(long groupBytes) {
        fullWeight = groupBytes;
    }

    void add(Entry<F> entry) {
        if (groups.size() == MOST_GROUPS) {
            joinPairs();
        }
        pending.add(entry);
        pendingWeight += Math.max(entry.bytes(), entry.count() * LEAST_FILE_WEIGHT);
        if (pendingWeight >= fullWeight) {
            pack();
        }
    }

    List<Group> finish() {
        if (!pending.isEmpty()) {
            pack();
        }
        return groups;
    }

    static <F> List<F> unpack(Group group, Class<F> type) {
        try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(group.content()));
                // A method such as isData() is written as a property, although it is not a component.
                MappingIterator<F> files = StepJson.MAPPER
                        .readerFor(type)
                        .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                        .readValues(json)) {
            return files.readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void pack() {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        try (OutputStream compressed = new GZIPOutputStream(content);
                SequenceWriter values = StepJson.MAPPER
                        .writer()
                        .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                        .writeValues(compressed)) {
            values.writeAll(pending.stream().map(Entry::file).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        groups.add(new Group(
                groups.size(),
                pending.stream().mapToLong(Entry::bytes).sum(),
                pending.stream().mapToInt(Entry::count).sum(),
                content.toByteArray()));
        pending.clear();
        pendingWeight = 0;
    }

    private void joinPairs() {
        List<Group> joined = new ArrayList<>();
        for (int at = 0; at < groups.size(); at += 2) {
            Group first = groups.get(at);
            Group second = groups.get(at + 1);
            joined.add(new Group(
                    joined.size(),
                    first.bytes() + second.bytes(),
                    first.files() + second.files(),
                    concat(first.content(), second.content())));
        }
        groups = joined;
        fullWeight *= 2;
    }

    private static byte[] concat(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }
}
