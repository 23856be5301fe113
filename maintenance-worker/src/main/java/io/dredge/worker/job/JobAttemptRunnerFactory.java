package io.dredge.worker.job;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.job.JobDefaults;
import io.dredge.core.table.TableLoader;
import io.dredge.store.table.TableDirectory;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Finds a job's definition and opens an attempt at it. */
@Component
class JobAttemptRunnerFactory {
    private final ObjectProvider<JobDefinition<?, ?, ?>> definitions;
    private final JobAttempt.Services services;
    private final FileGroupStore groups;

    JobAttemptRunnerFactory(
            ObjectProvider<JobDefinition<?, ?, ?>> definitions,
            JobStore jobs,
            FileGroupStore groups,
            TableDirectory directory,
            TableLoader tables,
            JobDefaults defaults) {
        this.definitions = definitions;
        this.groups = groups;
        services = new JobAttempt.Services(jobs, directory, tables, defaults);
    }

    List<String> types() {
        return definitions.stream().map(JobDefinition::type).toList();
    }

    JobAttemptRunner<?, ?, ?> open(JobRecord job, boolean windingUp) {
        JobDefinition<?, ?, ?> definition = definitions.stream()
                .filter(candidate -> candidate.type().equals(job.type()))
                .findFirst()
                .orElseThrow(() -> new DredgeException(ErrorCode.UNSUPPORTED, "No job has the type " + job.type()));
        return new JobAttemptRunner<>(definition, new JobAttempt(job, windingUp, services), services.jobs(), groups);
    }
}
