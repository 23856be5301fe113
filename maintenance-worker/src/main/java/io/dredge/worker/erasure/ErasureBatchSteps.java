package io.dredge.worker.erasure;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.store.audit.AuditTrail;
import io.dredge.store.erasure.AffectedFile;
import io.dredge.store.erasure.ErasureStatus;
import io.dredge.store.erasure.FileAnswers;
import io.dredge.store.erasure.NamedIdentity;
import io.dredge.store.erasure.TableProgress;
import io.dredge.store.erasure.TableProgress.Step;
import io.dredge.worker.erasure.ErasureBatch.Stage;
import io.dredge.worker.erasure.TableProgressStore.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Takes a locked batch as far as it can go without waiting for a job. */
@Component
record ErasureBatchSteps(
        ErasureBatchStore batches,
        TableProgressStore tables,
        ErasureTableSteps steps,
        BatchSubjectsCache people,
        ErasureCompleter completion,
        FileAnswers answers,
        JobRecordScrubber jobMentions,
        LateSkips lateSkips,
        AuditTrail audit) {
    void advance(ErasureBatch locked) {
        ErasureBatch batch = locked;
        List<List<String>> typeSets = batches.typeSets(batch);
        List<Row> rows = steps.collect(batch, typesOf(typeSets));
        if (batch.stage() == Stage.ERASING && lateSkips.apply(batch, rows)) {
            return;
        }
        if (batch.stage() == Stage.LINKING && linksAreKnown(batch, rows, typesOf(typeSets))) {
            boolean linked = followLinks(batch, rows);
            batch = batches.advance(batch, Stage.SEARCHING, linked);
            if (linked) {
                typeSets = batches.typeSets(batch);
                rows = steps.collect(batch, typesOf(typeSets));
            }
        }
        if (batch.stage() == Stage.SEARCHING
                && rows.stream().allMatch(ErasureBatchSteps::isSearchedOrUnreadable)
                && linksAreKnown(batch, rows, typesOf(typeSets))
                && sharedLinksAreKnown(batch, rows)) {
            if (batch.dryRun()) {
                ConfirmationQuestion.in(rows).forEach(batches::doubt);
                completion.completeDryRun(batch, rows);
                typeSets = List.of();
            } else if (regroup(batch, rows)) {
                return;
            } else {
                batch = batches.advance(batch, Stage.ERASING, false);
            }
        }
        if (batch.stage() == Stage.ERASING) {
            rows.stream()
                    .filter(row -> row.job() == null && row.progress().step == Step.SEARCHED)
                    .forEach(this::release);
        }
        if (!typeSets.isEmpty()) {
            noteDelay(rows);
            rows.forEach(this::endWait);
            steps.startJobs(batch, rows, typesOf(typeSets));
        }
        if (settle(batch, rows, typeSets)) {
            batches.remove(batch);
            people.forget(batch);
        }
    }

    /** A table that cannot be read may hide links, or others who share one, so a real request waits for it. */
    private static boolean linksAreKnown(ErasureBatch batch, List<Row> rows, Set<String> types) {
        return rows.stream()
                .filter(row -> !row.progress().declaration.linksFrom(types).isEmpty())
                .allMatch(row -> batch.dryRun() ? isSearchedOrUnreadable(row) : isSearched(row));
    }

    private boolean sharedLinksAreKnown(ErasureBatch batch, List<Row> rows) {
        return batch.dryRun() || rows.stream().noneMatch(row -> mayHideSharedLink(batch, row));
    }

    /**
     * A table that declares a linked type beside another can show others who share it, even with no link of its own.
     */
    private boolean mayHideSharedLink(ErasureBatch batch, Row row) {
        PrivacyDeclaration declaration = row.progress().declaration;
        if (isSearched(row) || declaration.identities().size() < 2) {
            return false;
        }
        BatchSubjects wanted = people.of(batch);
        return declaration.declaresAny(wanted.linkedTypes())
                && wanted.subjects().types().stream()
                                .filter(declaration.identities()::containsKey)
                                .count()
                        > 1;
    }

    /** Adds the linked identities to their requests, and has the tables that may hold them searched again. */
    private boolean followLinks(ErasureBatch batch, List<Row> rows) {
        Map<UUID, Set<Identity>> skipped = batches.skippedLinks(batch);
        Map<UUID, Map<Object, NamedIdentity>> linked = new HashMap<>();
        Set<String> types = new HashSet<>();
        for (Row row : rows) {
            row.progress()
                    .linked
                    .forEach((request, others) -> others.forEach(other -> {
                        if (skipped.getOrDefault(request, Set.of()).contains(other.identity())) {
                            return;
                        }
                        linked.computeIfAbsent(request, first -> new LinkedHashMap<>())
                                .putIfAbsent(other.identity(), other);
                        types.add(other.identity().type());
                    }));
        }
        linked.forEach((request, others) -> batches.link(request, List.copyOf(others.values())));
        for (Row row : rows) {
            TableProgress progress = row.progress();
            if (isSearched(row) && !progress.abandoned && progress.declaration.declaresAny(types)) {
                progress.linked = Map.of();
                progress.linkDoubts = progress.doubts;
                progress.step = Step.SEARCHING;
                progress.obstacle = null;
                progress.held = false;
                tables.store(row);
            }
        }
        return !linked.isEmpty();
    }

    /** Keeps a doubted request, or one that a legal hold will block, from holding up the others. */
    private boolean regroup(ErasureBatch batch, List<Row> rows) {
        Map<UUID, ConfirmationQuestion> doubts = ConfirmationQuestion.in(rows);
        Set<UUID> held = rows.stream()
                .filter(row -> row.progress().held)
                .flatMap(row -> row.progress().found.keySet().stream())
                .collect(Collectors.toSet());
        if (doubts.isEmpty() && (held.isEmpty() || held.containsAll(batches.requests(batch)))) {
            return false;
        }
        // The restart forgets what was found under declarations that have been given up, for every request.
        boolean narrowed =
                rows.stream().anyMatch(row -> !row.progress().withdrawals.isEmpty());
        for (UUID request : narrowed ? batches.requests(batch) : doubts.keySet()) {
            batches.keepReport(request, completion.interimReport(request, rows));
        }
        if (doubts.isEmpty()) {
            batches.split(batch, held);
        }
        doubts.forEach((request, question) -> {
            batches.addSharedLinks(
                    request,
                    rows.stream()
                            .flatMap(row -> row.progress().sharedLinks.getOrDefault(request, List.of()).stream())
                            .toList());
            batches.setAside(request, question);
        });
        batches.restart(batch);
        people.forget(batch);
        doubts.forEach((request, question) -> audit.record(
                AuditTrail.DREDGE, "erasure.doubted", request.toString(), Map.of("doubts", question.sentences())));
        return true;
    }

    /** Lets a searched table be erased. One that was searched late, and raised a doubt, waits for the confirmation. */
    private void release(Row row) {
        TableProgress progress = row.progress();
        boolean hindered = progress.obstacle != null && !progress.held;
        progress.step = progress.foundAnyone ? Step.ERASING : Step.CHECKING;
        if (!progress.doubts.isEmpty()) {
            ConfirmationQuestion.in(List.of(row)).forEach((request, question) -> {
                if (batches.doubt(request, question)) {
                    batches.addSharedLinks(request, progress.sharedLinks.getOrDefault(request, List.of()));
                }
            });
            progress.step = Step.SEARCHING;
            progress.obstacle = "A request in this batch may take other people's rows, and must be confirmed";
            steps.backOff(progress);
        } else if (hindered) {
            tables.forgetFound(row);
        }
        tables.store(row);
    }

    private void noteDelay(List<Row> rows) {
        if (rows.stream().noneMatch(row -> row.progress().blocks())) {
            return;
        }
        for (Row row : rows) {
            if (row.job() == null && !row.progress().delayed) {
                row.progress().delayed = true;
                tables.store(row);
            }
        }
    }

    /** An answer about a file, or the time to look for a writer's commit, cuts an obstacle's back-off short. */
    private void endWait(Row row) {
        TableProgress progress = row.progress();
        if (row.job() != null || progress.step != Step.CHECKING || progress.awaited.isEmpty()) {
            return;
        }
        Set<String> answered = answers.ofBatch(row.batch()).keySet();
        if (progress.awaited.stream().map(AffectedFile::id).anyMatch(answered::contains)
                && progress.answersSeen < answered.size()) {
            progress.answersSeen = answered.size();
            progress.obstacle = null;
            progress.notBefore = Instant.EPOCH;
        } else if (progress.lookAgainAt != null
                && !progress.lookAgainAt.isAfter(steps.clock().instant())) {
            progress.notBefore = Instant.EPOCH;
        } else {
            return;
        }
        progress.lookAgainAt = null;
    }

    /** Completes the requests whose tables are all done, and says whether none is left. */
    private boolean settle(ErasureBatch batch, List<Row> rows, List<List<String>> typeSets) {
        List<Runnable> completions = new ArrayList<>();
        for (List<String> types : typeSets) {
            List<Row> own =
                    rows.stream().filter(row -> row.progress().concerns(types)).toList();
            if (batch.stage() == Stage.ERASING
                    && own.stream().allMatch(row -> row.job() == null && row.progress().step == Step.DONE)
                    && clearJobs(batch, own)) {
                completions.add(() -> completion.complete(batch, types, own));
            } else {
                boolean blocked = !batch.dryRun()
                        && own.stream().anyMatch(row -> row.progress().blocks());
                batches.show(batch, types, blocked ? ErasureStatus.BLOCKED : ErasureStatus.IN_PROGRESS);
            }
        }
        // These take the audit trail's lock, which is taken last.
        completions.forEach(Runnable::run);
        return completions.size() == typeSets.size();
    }

    /** Takes the people out of other jobs, and says whether it could. If not, the tables name the job to wait for. */
    private boolean clearJobs(ErasureBatch batch, List<Row> done) {
        UUID awaited = jobMentions.remove(people.of(batch), done).orElse(null);
        for (Row row : done) {
            if (!Objects.equals(row.progress().awaitedJob, awaited)) {
                row.progress().awaitedJob = awaited;
                tables.store(row);
            }
        }
        return awaited == null;
    }

    private static boolean isSearched(Row row) {
        return row.job() == null && row.progress().step != Step.SEARCHING;
    }

    private static boolean isSearchedOrUnreadable(Row row) {
        return isSearched(row) || (row.job() == null && row.progress().obstacle != null);
    }

    private static Set<String> typesOf(List<List<String>> typeSets) {
        return typeSets.stream().flatMap(Collection::stream).collect(Collectors.toSet());
    }
}
