package io.dredge.system.health;

import io.dredge.harness.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** The dashboards and alert rules that ship with Dredge. */
final class Monitoring {
    static final Path FOLDER = Checkout.ROOT.resolve("grafana");

    record Query(String panel, String expression) {}

    private Monitoring() {}

    static List<Query> panelQueries() {
        try (Stream<Path> files = Files.list(FOLDER.resolve("dashboards"))) {
            return files.sorted()
                    .flatMap(file -> new JsonMapper()
                            .readTree(file)
                            .get("panels")
                            .valueStream()
                            .flatMap(panel -> panel.get("targets")
                                    .valueStream()
                                    .map(target -> new Query(
                                            file.getFileName() + ": "
                                                    + panel.get("title").asString(),
                                            target.get("expr").asString()))))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Stream<String> seriesInUse() {
        return Stream.concat(panelQueries().stream().map(Query::expression), inRules("expr"))
                .flatMap(expression ->
                        Pattern.compile("dredge_\\w+").matcher(expression).results())
                .map(MatchResult::group)
                .distinct();
    }

    /** Each rule's value for a key. */
    static Stream<String> inRules(String key) {
        return Pattern.compile(" " + key + ": (.*)")
                .matcher(read(FOLDER.resolve("alerts.yml")))
                .results()
                .map(match -> match.group(1));
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
