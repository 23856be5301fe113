package io.dredge.benchmarks.soak;

import io.dredge.soak.Soak;

/** The soak, for a number of faults and a seed. It fails if the model was violated. */
public final class SoakBenchmark {
    private SoakBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        int faults = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 500;
        long seed = arguments.length > 1 ? Long.parseLong(arguments[1]) : 1;
        Soak.Outcome outcome = new Soak(seed).run(faults);
        outcome.counts().forEach((what, count) -> System.out.printf("%7d  %s%n", count, what));
        outcome.violations().forEach(System.out::println);
        System.out.println(
                outcome.violations().size() + " violations. The data and the logs are in " + outcome.folder());
        System.exit(outcome.violations().isEmpty() ? 0 : 1);
    }
}
