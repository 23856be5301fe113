package io.dredge.core.erasure.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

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
        for (TableErasure table : tables) {
            for (Map<UUID, List<ErasureDoubt>> some :
                    List.of(table.doubts().ofLinks(), table.doubts().open())) {
                some.forEach((request, doubts) ->
                        doubts.forEach(doubt -> byKey.computeIfAbsent(request, first -> new LinkedHashMap<>())
                                .put(doubt.key(), doubt)));
            }
        }
        Map<UUID, ConfirmationQuestion> questions = new HashMap<>();
        byKey.forEach((request, doubts) -> {
            List<NamedIdentity> shared = tables.stream()
                    .flatMap(table -> table.doubts().sharedLinks().getOrDefault(request, List.of()).stream())
                    .toList();
            questions.put(request, new ConfirmationQuestion(doubts.values(), shared));
        });
        return questions;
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
        rest.values()
                .forEach(alike -> sentences.add(alike.get(0).text()
                        + (alike.size() == 1
                                ? ""
                                : " (" + (alike.size() - 1) + " more identities raise this doubt in that table)")));
        return sentences;
    }
}
