package io.dredge.system.attached;

import io.dredge.embedded.Loopback;
import io.dredge.harness.Checkout;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Map;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;

/** Iceberg's reference REST server on the loopback address, behind a token, with faults that a test can switch on. */
final class ReferenceServer implements AutoCloseable {
    volatile String token = "their-secret-token";
    volatile Fault fault = request -> Outcome.ANSWER;

    private final Tomcat tomcat = new Tomcat();
    private final int port = Loopback.freePort();

    enum Outcome {
        ANSWER,
        FORBID,
        FAIL,
        APPLY_THEN_FAIL,
        APPLY_THEN_REPORT_A_CONFLICT
    }

    interface Fault {
        Outcome of(HttpServletRequest request);
    }

    ReferenceServer(Catalog backend) throws LifecycleException {
        tomcat.setBaseDir(Checkout.scratch("rest").toString());
        tomcat.getConnector().setPort(port);
        tomcat.getConnector().setProperty("address", Loopback.HOST);
        Context root = tomcat.addContext("", null);
        Tomcat.addServlet(root, "catalog", new RESTCatalogServlet(new RESTCatalogAdapter(backend)) {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response)
                    throws IOException, ServletException {
                String given = String.valueOf(request.getHeader("Authorization"));
                if (!given.equals("Bearer " + token)) {
                    refuse(response, 401, "Unknown token: " + given);
                    return;
                }
                Outcome outcome = fault.of(request);
                switch (outcome) {
                    case ANSWER -> super.service(request, response);
                    case FORBID -> refuse(response, 403, "Not for this principal");
                    case FAIL -> refuse(response, 500, "The database is down");
                    default -> {
                        super.service(request, new Unsent(response));
                        refuse(response, outcome == Outcome.APPLY_THEN_FAIL ? 504 : 409, "The answer was lost");
                    }
                }
            }
        });
        root.addServletMappingDecoded("/*", "catalog");
        tomcat.start();
    }

    Map<String, String> properties() {
        return Map.of("uri", "http://" + Loopback.HOST + ":" + port, "token", token);
    }

    @Override
    public void close() throws LifecycleException {
        tomcat.stop();
        tomcat.destroy();
    }

    private static void refuse(HttpServletResponse response, int status, String message) throws IOException {
        response.setStatus(status);
        response.getWriter()
                .print("{\"error\":{\"message\":\"%s\",\"type\":\"Refusal\",\"code\":%d}}".formatted(message, status));
    }

    private static final class Unsent extends HttpServletResponseWrapper {
        Unsent(HttpServletResponse response) {
            super(response);
        }

        @Override
        public PrintWriter getWriter() {
            return new PrintWriter(Writer.nullWriter());
        }
    }
}
