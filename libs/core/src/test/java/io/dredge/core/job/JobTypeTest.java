package io.dredge.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.policy.Policy;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** The database and policies store these names, so a renamed constant must not go unnoticed. */
class JobTypeTest {
    @Test
    void usersRequestTheDocumentedJobs() {
        assertThat(ids(JobType::requestable))
                .containsExactly(
                        "compact",
                        "rewrite-manifests",
                        "expire-snapshots",
                        "remove-orphans",
                        "tag",
                        "drop-old-rows",
                        "restore-trash");
    }

    @Test
    void aLegalHoldRefusesWhatDestroysRowsOrVersions() {
        assertThat(ids(JobType::refusedUnderLegalHold))
                .containsExactly(
                        "expire-snapshots", "remove-orphans", "drop-old-rows", "finish-deletions", "purge-table");
    }

    @Test
    void onlyJobsThatMetadataCannotJudgeRunByTimeAlone() {
        assertThat(ids(JobType::byTimeAlone)).containsExactly("remove-orphans", "tag", "drop-old-rows");
    }

    @Test
    void storedMeasurementsStayValidUnderTheDefaultPolicy() {
        assertThat(Policy.DEFAULTS.measuredBy())
                .startsWith("[[{columns=[], deleteFiles=")
                .endsWith("{keepFor=30d, prefix=auto}, {}], PT30S, 20, false, false]");
    }

    private static List<String> ids(Predicate<JobType> test) {
        return JobType.where(test).stream().map(JobType::id).toList();
    }
}
