package io.dredge.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs the SQL script on its standard input in a local Flink, waiting for each statement. A blank line follows each
 * statement's semicolon. Arguments are Flink's settings, as {@code name=value}.
 */
public final class FlinkSql {
    private FlinkSql() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, String> settings = new HashMap<>(Map.of("parallelism.default", "1", "rest.bind-port", "0"));
        for (String address :
                new String[] {"rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"}) {
            settings.put(address, "127.0.0.1");
        }
        for (String argument : arguments) {
            String[] setting = argument.split("=", 2);
            settings.put(setting[0], setting[1]);
        }
        TableEnvironment flink = TableEnvironment.create(Configuration.fromMap(settings));
        for (String statement : new String(System.in.readAllBytes(), UTF_8).split(";\n(\n|$)")) {
            flink.executeSql(statement).await();
        }
        System.exit(0);
    }
}
