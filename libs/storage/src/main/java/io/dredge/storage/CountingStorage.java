package io.dredge.storage;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Records each call, so that a test can say how often a kind of file is touched. */
public final class CountingStorage extends ForwardingStorage {
    private record Call(Operation operation, String location) {}

    private final Storage storage;
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

    public CountingStorage(Storage storage) {
        this.storage = storage;
    }

    /** One entry for each call, in order. */
    public List<String> locations(Operation operation) {
        return calls.stream()
                .filter(call -> call.operation() == operation)
                .map(Call::location)
                .toList();
    }

    public long count(Operation operation) {
        return locations(operation).size();
    }

    public long count(Operation operation, String locationSuffix) {
        return locations(operation).stream()
                .filter(location -> location.endsWith(locationSuffix))
                .count();
    }

    public void reset() {
        calls.clear();
    }

    @Override
    protected Storage target(Operation operation, String location) {
        calls.add(new Call(operation, location));
        return storage;
    }
}
