package io.dredge.harness;

import io.dredge.embedded.Database;
import io.dredge.embedded.SharedServers;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Someone else's JDBC catalog, in a PostgreSQL that is not Dredge's. */
public record JdbcLake(JdbcCatalog client, Map<String, String> properties) implements AutoCloseable {

    public static JdbcLake onDisk() {
        return create("file://" + Checkout.scratch("jdbc"), Map.of("io-impl", LocalIO.class.getName()));
    }

    /** @param files how its own writers reach the warehouse */
    public static JdbcLake create(String warehouse, Map<String, String> files) {
        Database database = SharedServers.newDatabase();
        Map<String, String> properties = Map.of(
                "uri", database.url().replaceFirst("\\?.*", ""),
                "jdbc.user", database.user(),
                "jdbc.password", database.password(),
                "catalog-name", "theirs",
                "warehouse", warehouse);
        Map<String, String> all = new HashMap<>(properties);
        all.putAll(files);
        JdbcCatalog client = new JdbcCatalog();
        client.initialize("theirs", all);
        return new JdbcLake(client, properties);
    }

    @Override
    public void close() {
        client.close();
    }
}
