package io.dredge.benchmarks.store;

import io.dredge.benchmarks.Timings;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** One contender's runs in a warehouse: their times, the CPU time of its process, and the requests of the last. */
public final class Measurements {
    private final String name;
    private final Warehouse warehouse;
    private final Process process;
    private final Timings times = new Timings();
    private final Timings cpu = new Timings();
    private RequestTrace requests = new RequestTrace(List.of());
    private int runs;

    public Measurements(String name, Warehouse warehouse, Process process) {
        this.name = name;
        this.warehouse = warehouse;
        this.process = process;
    }

    public void time(Runnable work) {
        Duration before = cpuTime();
        requests = warehouse.measure(name, () -> times.time(work));
        cpu.add(cpuTime().minus(before));
        runs++;
    }

    public int runs() {
        return runs;
    }

    /** How many times as fast as a peer this contender was. */
    public String against(Measurements peer) {
        return String.format(
                Locale.ROOT,
                "%s against %s: best %.1fx, median %.1fx",
                name,
                peer.name,
                peer.times.best() / times.best(),
                peer.times.median() / times.median());
    }

    @Override
    public String toString() {
        return name + ": " + times + " s, CPU " + cpu + " s" + (warehouse.isS3() ? "; " + requests : "");
    }

    private Duration cpuTime() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO);
    }
}
