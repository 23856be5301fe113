package io.dredge.worker.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.awaitility.Awaitility.await;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.evolution.SortField;
import io.dredge.core.memory.HeapGuard;
import io.dredge.embedded.Database;
import io.dredge.embedded.SharedServers;
import io.dredge.iceberg.catalog.FolderTableBackend;
import io.dredge.storage.LocalStorage;
import io.dredge.store.Secrets;
import io.dredge.store.job.JobOrigin;
import io.dredge.store.job.JobQueue;
import io.dredge.store.job.JobStatus;
import io.dredge.store.job.JobView;
import io.dredge.store.job.JobViews;
import io.dredge.store.job.WorkerRegistry;
import io.dredge.worker.job.ScriptedJob.Script;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.assertj.core.util.introspection.FieldSupport;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/** Two workers on one PostgreSQL and one Kafka. */
class JobLifecycleTest {
    private static final Map<String, Script> SCRIPTS = new ConcurrentHashMap<>();
    private static Map<String, TestWorker> workers;
    private static JdbcClient jdbc;
    private static JobViews views;

    @TempDir
    Path warehouse;

    @BeforeAll
    static void start() {
        Database database = SharedServers.newDatabase();
        workers = Map.of(
                "a", new TestWorker(ScriptedJob.all("a", SCRIPTS), database),
                "b", new TestWorker(ScriptedJob.all("b", SCRIPTS), database));
        jdbc = JdbcClient.create(database.dataSource());
        views = new JobViews(jdbc, workers.get("a").bean(Secrets.class));
    }

    @AfterEach
    void thaw() {
        workers.values().forEach(worker -> worker.frozen = false);
        until(() -> workers.values().stream()
                .allMatch(worker -> worker.bean(WorkerRegistry.class).others().size() == 1));
    }

    @AfterAll
    static void stop() {
        workers.values().forEach(TestWorker::close);
    }

    @Test
    void groupsSpreadOverWorkersAndCommitInBatches() {
        Script script = new Script(30);
        Set<String> seen = ConcurrentHashMap.newKeySet();
        script.onRun = (worker, group) -> {
            seen.add(worker);
            until(() -> seen.size() == 2 && (group < 20 || !script.commits.isEmpty()));
        };

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.status()).isEqualTo(JobStatus.SUCCEEDED);
        assertThat(job.result()).extractingByKey("workers", LIST).containsExactly("a", "b");
        assertThat(script.committed()).containsExactlyInAnyOrderElementsOf(upTo(30));
        assertThat(script.commits).hasSizeGreaterThan(1);
        assertThat(script.ran).hasSize(30);
        assertThat(partitionsRun(job.id(), "COMPLETED")).isEqualTo(15);
        assertThat(job.progress()).isEqualTo(new JobView.Progress("succeeded", 30, 30, 300, 300));
    }

    @Test
    void aJobThatFillsTheHeapFailsAsTooLargeAndIsNotRetried() {
        Script script = new Script(1);
        script.onRun = (worker, group) -> {
            List<byte[]> kept = new ArrayList<>();
            while (kept.add(new byte[100_000])) {
                HeapGuard.check();
            }
        };

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.status()).isEqualTo(JobStatus.FAILED);
        assertThat(job.error()).extracting("code").isEqualTo("too_large");
        assertThat(script.plannedInAttempt).containsExactly(1);
    }

    @Test
    void erasuresStartByDeadlineThenRequestsThenScheduledJobs() {
        workers.get("b").frozen = true;
        UUID table = newTable();
        SCRIPTS.put("nothing", new Script(0));
        Map<String, Object> options = Map.of("script", "nothing");
        JobQueue queue = workers.get("a").bean(JobQueue.class);

        List<UUID> lastFirst = workers.get("a")
                .bean(TransactionTemplate.class)
                .execute(together -> List.of(
                        queue.submit(table, "in-batches", options, false, JobOrigin.SCHEDULER),
                        queue.submit(table, "in-batches", options, false, JobOrigin.REQUEST),
                        queue.submit(
                                table,
                                "in-batches",
                                options,
                                false,
                                JobOrigin.ERASURE,
                                Instant.now().plusSeconds(900)),
                        queue.submit(
                                table,
                                "in-batches",
                                options,
                                false,
                                JobOrigin.ERASURE,
                                Instant.now().plusSeconds(60))));

        assertThat(lastFirst.stream().map(job -> ended(job).startedAt()).toList())
                .isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Test
    void aJobIsTriedAgainIfAnEarlierAttemptRecordsItsStartAtTheSameMoment() {
        jdbc.sql("""
                create sequence starts;
                create function collide() returns trigger language plpgsql as $$
                begin
                    if nextval('starts') = 1 then raise unique_violation; end if;
                    return new;
                end $$;
                create trigger collide before insert on batch_job_instance for each row execute function collide()""").update();
        Script script = new Script(2);

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.status()).isEqualTo(JobStatus.SUCCEEDED);
        assertThat(job.attempts()).isGreaterThan(1);
        assertThat(script.committed()).containsExactlyInAnyOrder(0, 1);
    }

    @Test
    void groupsThatAFailedCommitInterruptsAreRunAgain() {
        workers.get("b").frozen = true;
        Script script = new Script(12);
        AtomicBoolean commitFailed = new AtomicBoolean();
        CountDownLatch bothRun = new CountDownLatch(2);
        script.onRun = (worker, group) -> {
            if (group >= 8 && !commitFailed.get()) {
                bothRun.countDown();
                await(new CountDownLatch(1));
            }
        };
        script.onCommit = job -> {
            await(bothRun);
            failIf(!commitFailed.getAndSet(true), ErrorCode.COMMIT_UNKNOWN);
        };

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.error()).isNull();
        assertThat(script.committed()).containsExactlyInAnyOrderElementsOf(upTo(12));
    }

    @Test
    void aSmallJobWaitsForOneGroupOfALargeJobAndNotForAWholePartition() {
        workers.get("b").frozen = true;
        Semaphore slots = FieldSupport.extraction()
                .fieldValue("slots", Semaphore.class, workers.get("a").bean(PartitionExecutor.class));
        Script small = new Script(1);
        Script large = new Script(8);
        // Each partition has two groups.
        large.onRun = (worker, group) -> until(() -> !small.ran.isEmpty() || (group == 0 && slots.hasQueuedThreads()));
        UUID largeJob = submit(newTable(), large, false);
        until(() -> partitionsRun(largeJob, "STARTED") == 2);

        assertThat(ended(submit(newTable(), small, false)).error()).isNull();
        assertThat(ended(largeJob).error()).isNull();
    }

    @Test
    void aJobOfOneGroupIsOneStepThatIsRecordedInOneTransactionBeforeItsWork() {
        workers.get("b").frozen = true;
        Script script = new Script(1);
        List<Long> transactions = new CopyOnWriteArrayList<>();
        script.onRun = (worker, group) -> transactions.add(count("""
                (select distinct unnest(array[i.xmin, e.xmin, s.xmin]::text[]) from batch_job_instance i
                    join batch_job_execution e using (job_instance_id) join batch_step_execution s using (job_execution_id)
                    where s.status = 'STARTED' and job_instance_id = (select max(job_instance_id) from batch_job_instance)) t"""));

        JobView job = ended(submit(newTable(), script, false));

        assertThat(script.committed()).containsExactly(0);
        assertThat(transactions).containsExactly(1L);
        assertThat(partitions(job.id())).isZero();
    }

    @Test
    void aJobWhoseOnlyGroupFailsEndsInItsPlanStep() {
        Script script = new Script(1);
        script.onRun = (worker, group) -> failIf(true, ErrorCode.CORRUPT_FILE);
        workers.get("b").frozen = true;

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.error().code()).isEqualTo("corrupt_file");
        until(() -> !executions(job.id()).isEmpty());
        assertThat(executions(job.id())).containsExactly("COMPLETED");
    }

    @Test
    void aWorkerThatIsPausedBetweenTwoStepsLosesItsLocks() {
        BatchTransaction paused = workers.get("a").bean(BatchRepositories.class).begin();
        try {
            workers.get("a")
                    .bean(JdbcClient.class)
                    .sql("select pg_advisory_xact_lock(5150)")
                    .query()
                    .listOfRows();

            until(() -> count("pg_locks where locktype = 'advisory' and objid = 5150") == 0);
        } finally {
            assertThatThrownBy(paused::close).isInstanceOf(RuntimeException.class);
        }
    }

    @Test
    void aDryRunIsThePlanAlone() {
        Script script = new Script(3);

        JobView job = ended(submit(newTable(), script, true));

        assertThat(job.result()).isEqualTo(Map.of("planned", 3));
        assertThat(script.ran).isEmpty();
    }

    @Test
    void aBadGroupFailsAloneAndItsMessageIsStoredOnlySealed() {
        Script script = new Script(4);
        script.onRun = (worker, group) -> failIf(group == 2, ErrorCode.CORRUPT_FILE);

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.status()).isEqualTo(JobStatus.FAILED);
        assertThat(job.error().code()).isEqualTo("corrupt_file");
        assertThat(job.error().detail()).contains("email=a@example.com");
        assertThat(script.committed()).containsExactlyInAnyOrder(0, 1, 3);
        assertThat(count("job where encode(error, 'escape') like '%example%'")).isZero();
    }

    @Test
    void anUnknownCommitIsRepeatedUnderANewFenceAndNothingIsAbandoned() {
        Script script = new Script(2);
        script.onCommit = job -> failIf(job.fence().attempt() == 1, ErrorCode.COMMIT_UNKNOWN);

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.status()).isEqualTo(JobStatus.SUCCEEDED);
        assertThat(script.plannedInAttempt).containsExactly(1);
        assertThat(script.ran).containsExactlyInAnyOrder(0, 1);
        assertThat(script.abandoned).isEmpty();
        assertThat(count("batch_step_execution where exit_message like '%commit_unknown%'"))
                .isPositive();
        assertThat(count("batch_step_execution where exit_message like '%example.com%'"))
                .isZero();
    }

    @Test
    void aRefusedCommitPlansAgainAFewTimesAndThenFails() {
        Script script = new Script(1);
        script.onCommit = job -> failIf(true, ErrorCode.COMMIT_REFUSED);

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.error().code()).isEqualTo("commit_refused");
        assertThat(script.plannedInAttempt).hasSize(4);
        assertThat(script.abandoned).containsExactly(0, 0, 0, 0);
    }

    @Test
    void aJobThatCommitsAtItsEndLosesTheGroupsOfAPlanThatItGivesUp() {
        Script script = new Script(3);
        script.type = "at-once";
        List<Integer> journal = new CopyOnWriteArrayList<>();
        script.onFinish = job -> {
            job.readJournal(Integer.class).ifPresent(journal::add);
            job.writeJournal(7);
            failIf(script.plannedInAttempt.size() == 1, ErrorCode.COMMIT_REFUSED);
        };

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.result()).containsEntry("committed", 3);
        assertThat(script.abandoned).containsExactlyInAnyOrder(0, 1, 2);
        assertThat(script.commits).isEmpty();
        assertThat(journal).containsExactly(7);
    }

    @Test
    void aBadGroupKeepsARewriteFromItsOneCommitAndAScanFromItsResult() {
        for (String type : List.of("at-once", "scan")) {
            Script script = new Script(3);
            script.type = type;
            script.onRun = (worker, group) -> failIf(group == 1, ErrorCode.CORRUPT_FILE);
            script.onFinish = job -> failIf(true, ErrorCode.INTERNAL);

            JobView job = ended(submit(newTable(), script, false));

            assertThat(job.error().code()).isEqualTo("corrupt_file");
            assertThat(script.abandoned).containsExactlyInAnyOrder(0, 2);
        }
    }

    @Test
    void aScanNeitherWaitsForTheTableNorHoldsIt() {
        UUID table = newTable();
        CountDownLatch allRun = new CountDownLatch(3);
        List<UUID> jobs = Stream.of("scan", "at-once", "scan")
                .map(type -> {
                    Script script = new Script(1);
                    script.type = type;
                    script.onFinish = job -> {
                        allRun.countDown();
                        await(allRun);
                    };
                    return submit(table, script, false);
                })
                .toList();

        assertThat(jobs).allMatch(job -> ended(job).status() == JobStatus.SUCCEEDED);
    }

    @Test
    void aJobThatContinuesLaterFreesItsTableMeanwhileAndPlansAgain() {
        UUID table = newTable();
        Script script = new Script(2);
        script.type = "at-once";
        script.onFinish = job -> {
            if (job.readJournal(String.class).isEmpty()) {
                job.writeJournal("committed");
                job.continueAt(Instant.now().plus(Duration.ofDays(1)), "waiting for readers");
            }
        };
        UUID waiting = submit(table, script, false);

        assertThat(ended(submit(table, new Script(1), false)).status()).isEqualTo(JobStatus.SUCCEEDED);
        until(() -> views.find(waiting).orElseThrow().progress().stage().equals("waiting for readers"));
        jdbc.sql("update job set not_before = now() where id = ?")
                .param(waiting)
                .update();

        assertThat(ended(waiting).result()).containsEntry("committed", 2);
        assertThat(script.ran).containsExactlyInAnyOrder(0, 1, 0, 1);
    }

    @Test
    void aJobThatFailsAfterPartialRefusalsCountsAllThatLandedAndAbandonsOnlyTheRest() {
        Script script = new Script(3);
        script.commitsWhileGroupsRun = false;
        script.refuses = group -> group == 1;

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.error().code()).isEqualTo("commit_refused");
        assertThat(job.result()).isEqualTo(Map.of("committed", 8));
        assertThat(script.abandoned).containsExactly(1, 1, 1, 1);
    }

    @Test
    void aMissingFileFailsAJobOnlyIfTheTableHasNotChangedSinceItWasRead() {
        Script script = new Script(1);
        script.onCommit = job -> {
            if (script.plannedInAttempt.size() == 1) {
                job.reload().evolution().sortBy(List.of(SortField.parse("id")), false);
            }
            failIf(true, ErrorCode.FILE_NOT_FOUND);
        };

        JobView job = ended(submit(newTable(), script, false));

        assertThat(job.error().code()).isEqualTo("file_not_found");
        assertThat(script.plannedInAttempt).hasSize(2);
    }

    @Test
    void cancellingInterruptsGroupsAndFreesTheTableForTheNextJob() {
        UUID table = newTable();
        Script script = new Script(2);
        script.onRun = (worker, group) -> await(new CountDownLatch(group));
        UUID running = submit(table, script, false);
        until(() -> views.find(running).orElseThrow().progress().groupsDone() == 1);
        UUID neverStarted = submit(table, new Script(1), false);
        UUID next = submit(table, new Script(1), false);
        assertThat(ended(submit(table, new Script(1), true)).status()).isEqualTo(JobStatus.SUCCEEDED);
        assertThat(views.find(next).orElseThrow().status()).isEqualTo(JobStatus.QUEUED);

        jdbc.sql("insert into job_cancellation (id) values (?), (?)")
                .params(running, neverStarted)
                .update();

        assertThat(ended(running).status()).isEqualTo(JobStatus.CANCELLED);
        assertThat(script.commits).isEmpty();
        assertThat(script.abandoned).containsExactly(0);
        assertThat(ended(neverStarted).attempts()).isZero();
        assertThat(ended(next).status()).isEqualTo(JobStatus.SUCCEEDED);
    }

    @Test
    void aPausedLeaderIsTakenOverAndFencedWhileTheOtherJobRunsOn() {
        CountDownLatch resume = new CountDownLatch(1);
        TestWorker paused = workers.get("a");
        Script bystander = new Script(1);
        bystander.onCommit = job -> await(resume);
        paused.frozen = true;
        UUID other = submit(workers.get("b"), newTable(), bystander, false);
        until(() -> bystander.ran.size() == 1);
        paused.frozen = false;

        Script script = new Script(2);
        AtomicReference<ErrorCode> onWaking = new AtomicReference<>();
        script.onCommit = job -> {
            if (job.fence().attempt() == 1) {
                paused.frozen = true;
                workers.get("b").frozen = false;
                try {
                    job.checkFence();
                } catch (DredgeException e) {
                    onWaking.set(e.code());
                    throw e;
                }
            }
        };
        workers.get("b").frozen = true;
        UUID id = submit(paused, newTable(), script, false);
        JobView job = ended(id);
        until(() -> executions(id).equals(List.of("FAILED", "COMPLETED")));
        paused.frozen = false;
        resume.countDown();

        assertThat(job.status()).isEqualTo(JobStatus.SUCCEEDED);
        assertThat(script.ran).containsExactlyInAnyOrder(0, 1);
        until(() -> onWaking.get() == ErrorCode.FENCED);
        assertThat(script.commits).hasSize(1);
        assertThat(ended(other).attempts()).isEqualTo(1);
    }

    @Test
    void aPausedWorkersGroupsAreTakenOver() {
        Script script = new Script(6);
        AtomicBoolean stuck = new AtomicBoolean();
        script.onRun = (worker, group) -> {
            if (worker.equals("b")) {
                workers.get("b").frozen = true;
                stuck.set(true);
            }
            until(stuck::get);
        };
        workers.get("b").frozen = true;
        UUID id = submit(newTable(), script, false);
        until(() -> views.find(id).orElseThrow().status() == JobStatus.RUNNING);
        workers.get("b").frozen = false;

        JobView job = ended(id);

        assertThat(job.result()).extractingByKey("workers", LIST).containsExactly("a");
        assertThat(script.committed()).containsExactlyInAnyOrderElementsOf(upTo(6));
        assertThat(script.plannedInAttempt).containsExactly(1);
        assertThat(partitionsRun(id, "FAILED")).isPositive();
        assertThat(partitionsRun(id, "COMPLETED"))
                .as("a restart repeats no completed partition")
                .isEqualTo(partitions(id));
    }

    @Test
    void aJobPlansAgainIfAnotherWorkerFindsItsPlanOutOfDate() {
        Script script = new Script(6);
        script.type = "scan";
        AtomicBoolean refused = new AtomicBoolean();
        script.onRun = (worker, group) -> {
            failIf(worker.equals("b") && !refused.getAndSet(true), ErrorCode.COMMIT_REFUSED);
            until(refused::get);
        };
        workers.get("b").frozen = true;
        UUID id = submit(newTable(), script, false);
        until(() -> views.find(id).orElseThrow().status() == JobStatus.RUNNING);
        workers.get("b").frozen = false;

        assertThat(ended(id).error()).isNull();
        assertThat(script.plannedInAttempt).hasSize(2);
    }

    @Test
    void aLateUnlockDoesNotFreeAnotherWorkersLock() {
        LockConfiguration sweep = new LockConfiguration(Instant.now(), "sweep", Duration.ofMinutes(5), Duration.ZERO);
        LockProvider first = workers.get("a").bean(LockProvider.class);
        SimpleLock lapsed = first.lock(sweep).orElseThrow();
        jdbc.sql("update shedlock set lock_until = lock_until - interval '1 hour' where name = 'sweep'")
                .update();
        assertThat(workers.get("b").bean(LockProvider.class).lock(sweep)).isPresent();

        lapsed.unlock();

        assertThat(first.lock(sweep)).isEmpty();
    }

    @Test
    void oldJobsArePurgedWithTheirExecutions() {
        UUID old = ended(submit(newTable(), new Script(1), false)).id();
        UUID recent = ended(submit(newTable(), new Script(1), false)).id();
        until(() -> executions(old).size() == 1 && executions(recent).size() == 1);
        jdbc.sql("update job set finished_at = now() - interval '31 days' where id = ?")
                .param(old)
                .update();

        workers.get("a").bean(JobHistory.class).purge();

        assertThat(views.find(old)).isEmpty();
        assertThat(executions(old)).isEmpty();
        assertThat(executions(recent)).containsExactly("COMPLETED");
    }

    private UUID newTable() {
        UUID key = UUID.randomUUID();
        String location = "file://" + warehouse.resolve(key.toString());
        Schema schema = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
        FolderTableBackend.create(
                new LocalStorage(),
                TableMetadata.newTableMetadata(schema, PartitionSpec.unpartitioned(), location, Map.of()));
        jdbc.sql("""
                        insert into managed_table (key, id, catalog, namespace, name, format, location, writers, by_location)
                        values (?, ?, 'lake', '{db}', ?, 'ICEBERG', ?, 'COORDINATED', true)""").params(key, "lake.db." + key, key.toString(), location).update();
        return key;
    }

    private static UUID submit(UUID table, Script script, boolean dryRun) {
        return submit(workers.get("a"), table, script, dryRun);
    }

    private static UUID submit(TestWorker through, UUID table, Script script, boolean dryRun) {
        String name = UUID.randomUUID().toString();
        SCRIPTS.put(name, script);
        return through.bean(JobQueue.class)
                .submit(table, script.type, Map.of("script", name), dryRun, JobOrigin.REQUEST);
    }

    private static JobView ended(UUID id) {
        until(() -> views.find(id).orElseThrow().status().isFinished());
        return views.find(id).orElseThrow();
    }

    /** The statuses of the job's executions that have an end time. */
    private static List<String> executions(UUID job) {
        return jdbc.sql("""
                        select status from batch_job_execution join batch_job_execution_params using (job_execution_id)
                        where parameter_value = ? and end_time is not null order by job_execution_id""").param(job.toString()).query(String.class).list();
    }

    private static long partitionsRun(UUID job, String status) {
        return count("batch_step_execution join batch_job_execution_params using (job_execution_id)"
                + " where step_name like 'groups:%%' and parameter_value = '%s' and status = '%s'"
                        .formatted(job, status));
    }

    private static long partitions(UUID job) {
        return count("(select distinct step_name from batch_step_execution join batch_job_execution_params"
                + " using (job_execution_id) where step_name like 'groups:%%' and parameter_value = '%s') names"
                        .formatted(job));
    }

    private static long count(String rows) {
        return jdbc.sql("select count(*) from " + rows).query(Long.class).single();
    }

    private static void failIf(boolean condition, ErrorCode code) {
        if (condition) {
            throw new DredgeException(code, "s3://bucket/email=a@example.com/1.parquet");
        }
    }

    private static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    private static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<Integer> upTo(int end) {
        return IntStream.range(0, end).boxed().toList();
    }
}
