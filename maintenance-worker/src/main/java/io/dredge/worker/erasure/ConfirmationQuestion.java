package io.dredge.worker.erasure;

import io.dredge.store.erasure.ErasureDoubt;
import io.dredge.worker.erasure.TableProgressStore.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** All that a request asks a privacy officer at one time, and so all that one confirmation covers. */
record ConfirmationQuestion(Collection<ErasureDoubt> doubts) {
    private static final int MOST_SPELLED_OUT = 100;

    /** The question of each request that has doubts in these tables. */
    static Map<UUID, ConfirmationQuestion> in(List<Row> rows) {
        Map<UUID, Map<String, ErasureDoubt>> byKey = new HashMap<>();
        for (Row row : rows) {
            for (Map<UUID, List<ErasureDoubt>> some : List.of(row.progress().linkDoubts, row.progress().doubts)) {
                some.forEach((request, doubts) ->
                        doubts.forEach(doubt -> byKey.computeIfAbsent(request, first -> new LinkedHashMap<>())
                                .put(doubt.key(), doubt)));
            }
        }
        Map<UUID, ConfirmationQuestion> questions = new HashMap<>();
        byKey.forEach((request, doubts) -> questions.put(request, new ConfirmationQuestion(doubts.values())));
        return questions;
    }

    /** No doubt goes unmentioned: those beyond the first hundred are counted by table and cause. */
    List<String> sentences() {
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
