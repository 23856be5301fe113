package io.dredge.worker.erasure;

import io.dredge.core.erasure.InspectionVerdict;
import io.dredge.core.erasure.SubjectIdentities;
import io.dredge.core.erasure.UnreferencedFile;
import io.dredge.core.erasure.state.AffectedFile.Action;
import io.dredge.storage.StoredVersion;
import io.dredge.worker.erasure.UnreferencedFileReview.Decision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Unreferenced files, sorted by what Dredge has decided and what privacy officers have answered. */
record ReviewedFiles(List<Decision> toDelete, List<Decision> awaited, List<Decision> kept) {

    static ReviewedFiles of(List<Decision> decisions, Map<String, Boolean> answers, FileDescriptions descriptions) {
        ReviewedFiles files = new ReviewedFiles(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Decision decision : decisions) {
            Boolean destroy = answers.get(descriptions.idOf(decision.file()));
            if (decision.action() == Action.DESTROY || Boolean.TRUE.equals(destroy)) {
                files.toDelete().add(decision);
            } else {
                (destroy == null ? files.awaited() : files.kept()).add(decision);
            }
        }
        return files;
    }

    /** The locations whose current content is to go, without unfinished uploads. */
    Set<String> filesToDelete() {
        return toDelete.stream()
                .filter(decision -> !decision.upload() && decision.file().version() == null)
                .map(Decision::location)
                .collect(Collectors.toSet());
    }

    List<StoredVersion> versionsToDelete() {
        return UnreferencedFileReview.oldVersions(
                toDelete.stream().map(Decision::file).toList());
    }

    /** How many of the kept files hold each request's people. */
    Map<UUID, Integer> keptByRequest(
            BatchSubjects people, Function<SubjectIdentities, UnreferencedFileInspector> inspectors) {
        Map<UUID, Integer> counts = new HashMap<>();
        for (Decision decision : kept) {
            requestsIn(decision.file(), people.requests(), some -> inspectors.apply(people.only(some)))
                    .forEach(request -> counts.merge(request, 1, Integer::sum));
        }
        return counts;
    }

    /** Halves requests of which some have a person in the file, since a batch can have thousands. */
    private static List<UUID> requestsIn(
            UnreferencedFile file, List<UUID> requests, Function<List<UUID>, UnreferencedFileInspector> inspectors) {
        if (requests.size() == 1) {
            return requests;
        }
        int middle = requests.size() / 2;
        return List.of(requests.subList(0, middle), requests.subList(middle, requests.size())).stream()
                .filter(half -> inspectors.apply(half).inspect(file) == InspectionVerdict.HOLDS_SOMEONE)
                .flatMap(half -> requestsIn(file, half, inspectors).stream())
                .toList();
    }
}
