package io.dredge.benchmarks.commits;

import io.dredge.embedded.Loopback;
import io.dredge.harness.Checkout;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Iceberg's reference REST servlet over its JDBC catalog, in a JVM of its own. */
final class ReferenceCatalogProcess implements AutoCloseable {
    private static final String PREFIX = "CATALOG_";

    private final int port = Loopback.freePort();
    private final Process process;

    ReferenceCatalogProcess(Path folder, String heap, Map<String, String> catalog) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Checkout.JAVA,
                        heap,
                        "-cp",
                        System.getProperty("java.class.path"),
                        ReferenceCatalogProcess.class.getName(),
                        Integer.toString(port))
                .redirectError(folder.resolve("reference.log").toFile());
        catalog.forEach((key, value) -> builder.environment().put(PREFIX + key, value));
        process = builder.start();
        if (process.getInputStream().read() < 0) {
            throw new IOException("The reference server did not start: see " + folder.resolve("reference.log"));
        }
    }

    String uri() {
        return "http://" + Loopback.HOST + ":" + port;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    /** Writes a line when it is ready, and ends with its standard input. */
    public static void main(String[] args) throws Exception {
        Logs.silence();
        Map<String, String> properties = new HashMap<>();
        System.getenv().forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                properties.put(key.substring(PREFIX.length()), value);
            }
        });
        JdbcCatalog catalog = new JdbcCatalog();
        catalog.initialize("reference", properties);
        ServletContextHandler context = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
        context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
        Server server = new Server(new InetSocketAddress(Loopback.HOST, Integer.parseInt(args[0])));
        ((ServerConnector) server.getConnectors()[0]).setAcceptQueueSize(2_048);
        server.setHandler(context);
        server.start();
        System.out.println();
        System.in.readAllBytes();
        System.exit(0);
    }
}
