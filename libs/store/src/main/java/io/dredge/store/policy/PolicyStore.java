package io.dredge.store.policy;

import io.dredge.core.job.JobDefaults;
import io.dredge.core.policy.Policy;
import io.dredge.core.policy.PolicySet;
import io.dredge.core.policy.ScopePolicy;
import io.dredge.core.table.Table;
import io.dredge.store.Json;
import java.sql.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The policies. A change is seen by the very next call, in every process. */
@Component
public class PolicyStore implements JobDefaults {
    private final JdbcClient jdbc;
    private volatile @Nullable Revision cached;

    public record Revision(UUID id, PolicySet policies) {}

    PolicyStore(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    public static Policy of(Table table, PolicySet policies) {
        return policies.resolve(
                table.ref().id(), table.ref().key(), table.health().settings());
    }

    public Policy of(Table table) {
        return of(table, current().policies());
    }

    @Override
    public Map<String, Object> of(Table table, String jobType) {
        return of(table).options(jobType);
    }

    public Revision current() {
        // In this order, the policies are never older than the revision that they are kept under.
        UUID id = jdbc.sql("select revision from policy_revision")
                .query(UUID.class)
                .single();
        Revision known = cached;
        if (known == null || !known.id().equals(id)) {
            known = new Revision(
                    id,
                    new PolicySet(jdbc.sql("select * from policy")
                            .query((row, number) -> new ScopePolicy(
                                    row.getString("scope"),
                                    Json.map(row.getString("settings"), String.class, Object.class),
                                    row.getObject("table_key", UUID.class),
                                    row.getTimestamp("changed_at").toInstant()))
                            .list()));
            cached = known;
        }
        return known;
    }

    /** The policies, which no other transaction can change until the caller's ends. */
    public PolicySet lock() {
        jdbc.sql("select revision from policy_revision for update")
                .query(UUID.class)
                .single();
        return current().policies();
    }

    /** Stores what differs in these scopes, within the transaction that holds the lock. */
    public void store(PolicySet before, PolicySet after, Set<String> touched) {
        List<String> changed = touched.stream()
                .filter(scope -> !Objects.equals(
                        before.scopes().get(scope), after.scopes().get(scope)))
                .toList();
        if (changed.isEmpty()) {
            return;
        }
        jdbc.sql("delete from policy where scope = any (?)")
                .param(changed.toArray(String[]::new))
                .update();
        changed.stream()
                .flatMap(scope -> Stream.ofNullable(after.scopes().get(scope)))
                .forEach(policy -> jdbc.sql("insert into policy values (?, ?, ?, ?)")
                        .params(policy.scope(), Json.write(policy.values()))
                        .param(policy.tableKey())
                        .param(Timestamp.from(policy.changedAt()))
                        .update());
        jdbc.sql("update policy_revision set revision = gen_random_uuid()").update();
    }
}
