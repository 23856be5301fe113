package io.dredge.system.health;

import static io.dredge.system.health.SampleTables.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.embedded.Loopback;
import io.dredge.harness.Api;
import io.dredge.harness.Checkout;
import io.dredge.harness.DredgeProcess;
import io.dredge.harness.Installation;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Needs {@code prometheus} and {@code promtool} on the path. */
class MonitoringIT {

    @Test
    void everyAlertPassesItsTestAndHasARunbookEntry() throws IOException, InterruptedException {
        Path tests = Monitoring.FOLDER.resolve("alerts.test.yml");
        Process promtool = new ProcessBuilder("promtool", "test", "rules", tests.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);

        assertThat(promtool.waitFor()).as(output).isZero();
        assertThat(Monitoring.inRules("alert")).isNotEmpty().allSatisfy(alert -> {
            assertThat(Monitoring.read(tests)).contains("- alertname: " + alert + "\n");
            assertThat(Monitoring.read(Checkout.ROOT.resolve("docs/monitoring.md")))
                    .contains("\n### " + alert + "\n");
        });
    }

    @Test
    void everyPanelHasDataOnAPrometheusThatScrapesTheDemo() throws IOException {
        Path folder = Checkout.scratch("monitoring");
        String prometheus = "127.0.0.1:" + Loopback.freePort();
        try (DredgeProcess demo =
                new DredgeProcess(folder.resolve("data"), List.of("-XX:TieredStopAtLevel=1"), "--demo")) {
            Installation dredge = demo.installation();
            Process scraper = startPrometheus(
                    folder, prometheus, URI.create(dredge.setting("api")).getAuthority());
            try {
                eventually(() -> assertThat(Monitoring.read(folder.resolve("prometheus.log")))
                        .contains("Server is ready"));
                eventually(() -> assertThat(query(prometheus, "dredge_table_data_files > 0"))
                        .isNotEmpty());
                String table = query(prometheus, "dredge_table_data_files > 0")
                        .at("/0/metric/table")
                        .asString();
                Table busy = SampleTables.create(dredge, "lake." + dredge.newNamespace() + ".busy", Map.of());

                eventually(() -> {
                    // A latency has no value over a time without commits.
                    SampleTables.append(busy, "north", 1);
                    assertThat(Monitoring.panelQueries())
                            .isNotEmpty()
                            .allSatisfy(panel -> assertThat(query(
                                            prometheus,
                                            panel.expression()
                                                    .replace("$__rate_interval", "1m")
                                                    .replace("$__range", "1h")
                                                    .replace("$table", table)))
                                    .as(panel.toString())
                                    .isNotEmpty()
                                    .allMatch(series ->
                                            series.at("/value/1").asString().matches("-?\\d.*")));
                });
                eventually(() -> assertThat(query(prometheus, "dredge_compaction_files_total{change=\"removed\"} > 0"))
                        .isNotEmpty());
            } finally {
                DredgeProcess.stop(scraper);
            }
        }
    }

    private static Process startPrometheus(Path folder, String address, String target) throws IOException {
        Path config = Files.writeString(folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 2s}
                scrape_configs:
                  - {job_name: dredge, metrics_path: /actuator/prometheus, static_configs: [{targets: ["%s"]}]}
                """.formatted(target));
        return new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + folder.resolve("series"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("prometheus.log").toFile())
                .start();
    }

    private static JsonNode query(String prometheus, String expression) {
        URI uri = URI.create("http://" + prometheus + "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8));
        return Api.send(HttpRequest.newBuilder(uri)).ok().at("/data/result");
    }
}
