import static io.trino.testing.TestingSession.testSessionBuilder;

import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.testing.StandaloneQueryRunner;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Answers each line of SQL on its standard input with one line: the rows, or the error. Arguments are the properties of
 * the catalog {@code lake}, as {@code name=value}.
 */
public final class TrinoSql {
    public static void main(String[] arguments) {
        PrintStream answers = System.out;
        System.setOut(System.err);
        Map<String, String> properties = Stream.of(arguments)
                .map(argument -> argument.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        var trino = new StandaloneQueryRunner(testSessionBuilder().setCatalog("lake").build());
        trino.installPlugin(new IcebergPlugin());
        trino.createCatalog("lake", "iceberg", properties);
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().forEach(sql -> {
            try {
                answers.println(trino.execute(sql).getMaterializedRows());
            } catch (RuntimeException e) {
                e.printStackTrace();
                answers.println("error: " + e.toString().replace('\n', ' '));
            }
        });
        System.exit(0);
    }
}
