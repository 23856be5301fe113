package io.dredge.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests;
import org.apache.iceberg.rest.RESTCompatibilityKitViewCatalogTests;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs Iceberg's REST Compatibility Kit, which takes its settings from system properties. */
class CompatibilityKitTest {
    private static final int REFERENCE_SKIPS = 16;
    private static final int REFERENCE_PASSES = 144;

    @Test
    void passesWithNoMoreSkipsThanTheReferenceServer() {
        Map<String, String> settings = Map.of(
                "rck.local",
                "false",
                "rck.requires-namespace-create",
                "true",
                "uri",
                TestCoordinator.first().uri(),
                "token",
                TestCoordinator.TOKEN);
        settings.forEach(System::setProperty);
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        try {
            LauncherFactory.create()
                    .execute(
                            LauncherDiscoveryRequestBuilder.request()
                                    .selectors(DiscoverySelectors.selectClasses(
                                            RESTCompatibilityKitCatalogTests.class,
                                            RESTCompatibilityKitViewCatalogTests.class))
                                    .build(),
                            listener);
        } finally {
            settings.keySet().forEach(System::clearProperty);
        }

        TestExecutionSummary summary = listener.getSummary();
        long skipped = summary.getTestsSkippedCount() + summary.getTestsAbortedCount();
        System.out.printf("The kit: %d passed, %d skipped%n", summary.getTestsSucceededCount(), skipped);
        assertThat(summary.getFailures().stream()
                        .map(failure -> failure.getTestIdentifier()
                                        .getUniqueId()
                                        .replaceAll(".*?\\[(method|test-template):", "")
                                + " "
                                + failure.getException()
                                        .toString()
                                        .replaceAll("(?s)\\s+at .*", "")
                                        .replaceAll("\\s+", " ")
                                + "\n"))
                .isEmpty();
        assertThat(skipped).isLessThanOrEqualTo(REFERENCE_SKIPS);
        assertThat(summary.getTestsSucceededCount()).isGreaterThanOrEqualTo(REFERENCE_PASSES);
    }
}
