package io.dredge.core.erasure.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * All that a request asks a privacy officer at one time, and so all that one confirmation covers.
 *
 * @param sharedLinks the linked identities that the doubts ask about, and that the officer can skip
 */
public record ConfirmationQuestion(Collection<ErasureDoubt> doubts, List<NamedIdentity> sharedLinks) {
    private static final int MOST_SPELLED_OUT = 100;

    /** The question of each request that has doubts in these tables. */
    public static Map<UUID, ConfirmationQuestion> in(List<TableErasure> tables) {
        Map<UUID, Map<String, ErasureDoubt>> byKey = new HashMap<>();
        tables.stream()
                .flatMap(table ->
                        Stream.of(table.doubts().ofLinks(), table.doubts().open()))
                .forEach(some -> some.forEach((request, doubts) -> {
                    Map<String, ErasureDoubt> own = byKey.computeIfAbsent(request, first -> new LinkedHashMap<>());
                    doubts.forEach(doubt -> own.put(doubt.key(), doubt));
                }));
        Map<UUID, ConfirmationQuestion> questions = new HashMap<>();
        byKey.forEach((request, doubts) -> {
            List<NamedIdentity> shared = tables.stream()
                    .flatMap(table -> table.doubts().sharedLinks().getOrDefault(request, List.of()).stream())
                    .toList();
            questions.put(request, new ConfirmationQuestion(doubts.values(), shared));
        });
        return questions;
    }

    /** What is stored of it, and counts among the {@link Confirmations} once it is answered. */
    public List<String> keys() {
        return doubts.stream().map(doubt -> doubt.rows() + ":" + doubt.key()).toList();
    }

    /** No doubt goes unmentioned: those beyond the first hundred are counted by table and cause. */
    public List<String> sentences() {
        Map<String, Integer> first = new LinkedHashMap<>();
        Map<String, List<ErasureDoubt>> rest = new LinkedHashMap<>();
        for (ErasureDoubt doubt : doubts) {
            if (first.size() < MOST_SPELLED_OUT) {
                first.merge(doubt.text(), 1, Integer::sum);
            } else {
                rest.computeIfAbsent(doubt.cause(), cause -> new ArrayList<>()).add(doubt);
            }
        }
        List<String> sentences = new ArrayList<>();
        first.forEach((text, times) -> sentences.add(times == 1 ? text : text + " (" + times + " linked identities)"));
        for (List<ErasureDoubt> alike : rest.values()) {
            String more = " (" + (alike.size() - 1) + " more identities raise this doubt in that table)";
            sentences.add(alike.get(0).text() + (alike.size() == 1 ? "" : more));
        }
        return sentences;
    }
}
