package io.dredge.worker.cleanup;

import io.dredge.storage.ForwardingStorage;
import io.dredge.storage.Storage;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Real storage, on which a test can act before any call, and which refuses to delete chosen files. */
final class FaultyStorage extends ForwardingStorage {
    final Set<String> undeletable = ConcurrentHashMap.newKeySet();
    volatile BiConsumer<Operation, String> before = (operation, location) -> {};
    private final Storage real;

    FaultyStorage(Storage real) {
        this.real = real;
    }

    void heal() {
        undeletable.clear();
        before = (operation, location) -> {};
    }

    @Override
    public Map<String, String> delete(Collection<String> locations) {
        Map<String, String> remaining = new HashMap<>(super.delete(
                locations.stream().filter(file -> !undeletable.contains(file)).toList()));
        locations.stream().filter(undeletable::contains).forEach(file -> remaining.put(file, "AccessDenied"));
        return remaining;
    }

    @Override
    protected Storage target(Operation operation, String location) {
        before.accept(operation, location);
        return real;
    }
}
