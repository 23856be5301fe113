package io.dredge.worker.erasure;

import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.core.erasure.SearchPlan;
import io.dredge.core.erasure.SearchResult;
import io.dredge.core.erasure.SearchScope;
import io.dredge.core.erasure.TableSearch;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.table.Table;
import io.dredge.service.errors.FailureClassifier;
import io.dredge.store.erasure.ErasureBatch;
import io.dredge.worker.job.PartitionedJob.Group;
import io.dredge.worker.job.PartitionedJob.Plan;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The plan of a search whose groups of files are scanned on any workers. It names no file and no person. */
record DistributedSearch(
        ErasureBatch batch, PrivacyDeclaration declaration, SearchScope scope, SearchPlan.Summary summary) {

    /** Plans a search, and passes on the plan. A small table is searched at once instead, and the result passed on. */
    static <T> T start(
            TableErasureContext erasure,
            Table table,
            IdentitySearch search,
            SearchScope scope,
            Function<SearchResult, T> ifSmall,
            Function<Plan<DistributedSearch, SearchPlan.Group>, T> ifLarge) {
        TableSearch opened = table.erasure().openSearch(search, scope);
        SearchPlan plan = opened.plan(TableSearch.GROUP_BYTES);
        if (plan.groups().size() <= 1) {
            return ifSmall.apply(opened.complete(plan));
        }
        return ifLarge.apply(new Plan<>(
                new DistributedSearch(erasure.batch, search.declaration(), scope, plan.summary()),
                plan.groups().stream()
                        .map(group -> new Group<>(group, group.bytes()))
                        .toList(),
                Map.of()));
    }

    SearchPlan.GroupResult scan(TableErasureContext erasure, SearchPlan.Group group) {
        IdentitySearch search = new IdentitySearch(erasure.people().subjects(), declaration);
        try {
            return erasure.job.table().erasure().openSearch(search, scope).scan(group);
        } catch (RuntimeException e) {
            // This worker may have loaded the table only after the file expired.
            if (FailureClassifier.classify(e).code() == ErrorCode.FILE_NOT_FOUND
                    && !erasure.job
                            .reload()
                            .health()
                            .state()
                            .equals(summary.coverage().state())) {
                throw new DredgeException(ErrorCode.COMMIT_REFUSED, "A file has expired during the search", e);
            }
            throw e;
        }
    }

    /** @param search as it would be made now. If it is not what the groups looked for, the job plans again */
    SearchResult join(
            TableErasureContext erasure, Table table, IdentitySearch search, List<SearchPlan.GroupResult> results) {
        if (!erasure.batch.equals(batch) || !search.declaration().hasSameColumnsAs(declaration)) {
            throw new DredgeException(ErrorCode.COMMIT_REFUSED, "The columns to search changed during the search");
        }
        return table.erasure().openSearch(search, scope).join(summary, results);
    }
}
