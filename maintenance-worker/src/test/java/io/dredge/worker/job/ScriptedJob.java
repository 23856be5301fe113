package io.dredge.worker.job;

import io.dredge.worker.job.PartitionedJob.Finished;
import io.dredge.worker.job.PartitionedJob.Group;
import io.dredge.worker.job.PartitionedJob.Plan;
import io.dredge.worker.job.PartitionedJob.StoredTypes;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A job whose groups are numbers. It records what was called, and a test can make any call fail or wait. */
abstract class ScriptedJob {
    static final class Script {
        final int groups;
        final Queue<Integer> ran = new ConcurrentLinkedQueue<>();
        final Queue<List<Integer>> commits = new ConcurrentLinkedQueue<>();
        final Queue<Integer> abandoned = new ConcurrentLinkedQueue<>();
        final Queue<Integer> plannedInAttempt = new ConcurrentLinkedQueue<>();
        BiConsumer<String, Integer> onRun = (worker, group) -> {};
        Consumer<JobContext> onCommit = job -> {};
        Consumer<JobContext> onFinish = job -> {};
        IntPredicate refuses = group -> false;
        String type = "in-batches";
        boolean commitsWhileGroupsRun = true;

        Script(int groups) {
            this.groups = groups;
        }

        List<Integer> committed() {
            return commits.stream().flatMap(List::stream).toList();
        }
    }

    private final String type;
    private final String worker;
    private final Map<String, Script> scripts;

    private ScriptedJob(String type, String worker, Map<String, Script> scripts) {
        this.type = type;
        this.worker = worker;
        this.scripts = scripts;
    }

    /** One job for each way to end. */
    static List<JobDefinition> all(String worker, Map<String, Script> scripts) {
        class AtOnce extends ScriptedJob implements PartitionedJob.CommitAtOnce<String, Integer, String> {
            AtOnce() {
                super("at-once", worker, scripts);
            }

            @Override
            public Map<String, Object> commit(JobContext job, String plan, List<Finished<Integer, String>> groups) {
                return finish(job, plan, groups);
            }
        }
        class Reading extends ScriptedJob implements PartitionedJob.Scan<String, Integer, String> {
            Reading() {
                super("scan", worker, scripts);
            }

            @Override
            public Map<String, Object> collect(JobContext job, String plan, List<Finished<Integer, String>> groups) {
                return finish(job, plan, groups);
            }
        }
        return List.of(new InBatches(worker, scripts), new AtOnce(), new Reading());
    }

    public String type() {
        return type;
    }

    public StoredTypes<String, Integer, String> storedTypes() {
        return new StoredTypes<>(String.class, Integer.class, String.class);
    }

    public Plan<String, Integer> plan(JobContext job) {
        Script script = script(job);
        script.plannedInAttempt.add(job.fence().attempt());
        List<Group<Integer>> groups = IntStream.range(0, script.groups)
                .mapToObj(group -> new Group<>(group, 10))
                .toList();
        return new Plan<>("the plan", groups, Map.of("planned", script.groups));
    }

    public String run(JobContext job, String plan, Integer group) {
        script(job).onRun.accept(worker, group);
        script(job).ran.add(group);
        return worker;
    }

    public Map<String, Object> finish(JobContext job, String plan, List<Finished<Integer, String>> groups) {
        script(job).onFinish.accept(job);
        return Map.of(
                "committed", groups.size(),
                "workers",
                        groups.stream()
                                .map(Finished::output)
                                .distinct()
                                .sorted()
                                .toList());
    }

    public void discard(JobContext job, String plan, List<Finished<Integer, String>> uncommitted) {
        job.checkFence();
        uncommitted.forEach(group -> script(job).abandoned.add(group.work()));
    }

    Script script(JobContext job) {
        return scripts.get(job.options().text("script").orElseThrow());
    }

    private static final class InBatches extends ScriptedJob
            implements PartitionedJob.CommitInBatches<String, Integer, String> {
        InBatches(String worker, Map<String, Script> scripts) {
            super("in-batches", worker, scripts);
        }

        @Override
        public boolean commitsWhileGroupsRun(JobContext job) {
            return script(job).commitsWhileGroupsRun;
        }

        @Override
        public Map<Integer, String> commit(JobContext job, String plan, List<Finished<Integer, String>> batch) {
            Script script = script(job);
            script.onCommit.accept(job);
            List<Integer> landed = IntStream.range(0, batch.size())
                    .filter(index -> !script.refuses.test(batch.get(index).work()))
                    .boxed()
                    .toList();
            script.commits.add(
                    landed.stream().map(index -> batch.get(index).work()).toList());
            return landed.stream()
                    .collect(Collectors.toMap(
                            index -> index, index -> batch.get(index).output()));
        }

        @Override
        public Map<String, Object> partialResult(List<Finished<Integer, String>> committed) {
            return Map.of("committed", committed.size());
        }
    }
}
