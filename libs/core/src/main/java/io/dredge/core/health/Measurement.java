package io.dredge.core.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.erasure.Column;
import io.dredge.core.erasure.Declaration;
import io.dredge.core.erasure.IdentityHints;
import io.dredge.core.policy.OwnSetting;
import io.dredge.core.policy.Policy;
import io.dredge.core.scheduling.Need;
import io.dredge.core.scheduling.Needs;
import io.dredge.core.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All that one look at a table yields. It can be stored, as it holds no path, partition name or value.
 *
 * @param identityLike the columns whose names suggest that they identify people
 * @param state {@link Inspectable#state} at the time
 * @param measuredBy {@link #digest} of the policy that it was held against
 * @param outdatedAt when time alone changes it, if it ever does
 */
public record Measurement(
        HealthReport report,
        List<Need> needs,
        List<OwnSetting> own,
        List<Column> identityLike,
        String state,
        String measuredBy,
        @Nullable Instant outdatedAt) {

    /** @param managedSince when Dredge first knew the table */
    public static Measurement of(Table table, Policy policy, Survey survey, Instant managedSince) {
        String readOnly = table.readOnlyReason().orElse(null);
        Needs needs = new Needs(survey, policy);
        return new Measurement(
                survey.report(table.version().orElse(null), readOnly),
                needs.all(
                        managedSince,
                        readOnly,
                        table.cleanup().borrowedFilesReason().orElse(null)),
                policy.own(),
                table.erasure().columns().stream()
                        .filter(column -> !IdentityHints.undeclared(List.of(column), Declaration.NONE)
                                .isEmpty())
                        .toList(),
                table.health().state(),
                digest(policy),
                needs.nextSurvey().orElse(null));
    }

    public static String digest(Policy policy) {
        return UUID.nameUUIDFromBytes(policy.measuredBy().getBytes(UTF_8)).toString();
    }

    /** Keeps the time for which work has been waiting, which a busy table would otherwise lose with each commit. */
    public Measurement continuing(List<Need> earlier, Instant now) {
        List<Need> continued = needs.stream()
                .map(need -> earlier.stream()
                        .filter(before -> before.job().equals(need.job()))
                        .findFirst()
                        .map(before -> need.continuing(before, now))
                        .orElse(need))
                .toList();
        return new Measurement(report, continued, own, identityLike, state, measuredBy, outdatedAt);
    }
}
