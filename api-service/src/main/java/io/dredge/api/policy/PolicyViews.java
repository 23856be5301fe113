package io.dredge.api.policy;

import io.dredge.api.RequestedTableLoader;
import io.dredge.core.access.Caller;
import io.dredge.core.access.Permission;
import io.dredge.core.policy.Policy;
import io.dredge.core.policy.PolicyDocument;
import io.dredge.core.policy.PolicySet;
import io.dredge.store.policy.PolicyStore;
import io.dredge.store.table.TableDirectory;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Shows what holds for a scope. */
@Component
public class PolicyViews {
    private final PolicyStore policies;
    private final TableDirectory directory;
    private final RequestedTableLoader tables;

    /**
     * @param policy what is set on the scope itself
     * @param effective every key's value and its source
     */
    public record View(String scope, Map<String, Object> policy, Map<String, Policy.Setting> effective) {}

    PolicyViews(PolicyStore policies, TableDirectory directory, RequestedTableLoader tables) {
        this.policies = policies;
        this.directory = directory;
        this.tables = tables;
    }

    /** For a table, its own properties count too. */
    public View of(Caller caller, String scope) {
        Map<String, UUID> named = directory.keysOf(List.of(PolicyService.checked(scope)));
        caller.require(Permission.VIEW, PolicyService.guardOf(scope, named));
        PolicySet current = policies.current().policies();
        Policy policy = named.isEmpty()
                ? current.resolve(scope, null, List.of())
                : PolicyStore.of(tables.toRead(scope), current);
        return new View(scope, PolicyDocument.write(current.valuesOf(scope)), policy.settings());
    }
}
