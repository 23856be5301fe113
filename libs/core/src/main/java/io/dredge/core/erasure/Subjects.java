package io.dredge.core.erasure;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The identities of a batch of requests, numbered in the order given. One that several requests name counts once. */
public final class Subjects {
    private final List<Identity> identities = new ArrayList<>();
    private final List<List<UUID>> requests = new ArrayList<>();
    private final Map<String, IdentityMatcher> matchers;

    /** @param keyedHash what keyed identities were made with; safe for many threads */
    public Subjects(Map<UUID, ? extends Collection<Identity>> byRequest, UnaryOperator<String> keyedHash) {
        Map<Identity, Integer> numbers = new HashMap<>();
        byRequest.forEach((request, named) -> {
            List<UUID> alone = List.of(request);
            for (Identity identity : named) {
                Integer known = numbers.putIfAbsent(identity, identities.size());
                if (known == null) {
                    identities.add(identity);
                    requests.add(alone);
                } else if (!requests.get(known).contains(request)) {
                    List<UUID> shared = new ArrayList<>(requests.get(known));
                    shared.add(request);
                    requests.set(known, shared);
                }
            }
        });
        matchers = identities.stream()
                .map(Identity::type)
                .distinct()
                .collect(Collectors.toMap(type -> type, type -> new IdentityMatcher(type, identities, keyedHash)));
    }

    public Set<String> types() {
        return matchers.keySet();
    }

    public Optional<IdentityMatcher> matcher(String type) {
        return Optional.ofNullable(matchers.get(type));
    }

    public Identity identity(int number) {
        return identities.get(number);
    }

    public List<UUID> requestsOf(int number) {
        return requests.get(number);
    }
}
