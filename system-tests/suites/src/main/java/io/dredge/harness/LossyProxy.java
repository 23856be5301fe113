package io.dredge.harness;

import static java.util.Objects.requireNonNull;

import io.dredge.embedded.Loopback;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A load balancer for local HTTP servers that can delay a request, refuse it, or cut the connection as it is answered. */
public final class LossyProxy implements AutoCloseable {
    private static final int BUFFER = 64 << 10;
    private static final Pattern REQUEST = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /");
    private static final Pattern REPLY = Pattern.compile("HTTP/1\\.1 [2-5]");
    private static final byte[] UNAVAILABLE = "HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            .getBytes(StandardCharsets.ISO_8859_1);

    public enum Fault {
        NONE,
        /** The request waits up to three seconds. */
        SLOW,
        /** The request is answered with 503, and not carried out. */
        FAIL,
        /** The request is carried out, and its reply is lost. */
        DROP
    }

    private final ServerSocket listener;
    private final List<Integer> ports;
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicInteger struck = new AtomicInteger();
    private volatile Supplier<Fault> faults = () -> Fault.NONE;
    private volatile BooleanSupplier drop = () -> false;

    private interface Transfer {
        void run() throws IOException, InterruptedException;
    }

    public LossyProxy(String... servers) {
        ports = List.of(servers).stream()
                .map(server -> URI.create(server).getPort())
                .toList();
        try {
            listener = new ServerSocket(0, 1_024, InetAddress.getByName(Loopback.HOST));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                inBackground(() -> serve(client));
            }
        });
    }

    public String url() {
        return "http://" + Loopback.HOST + ":" + listener.getLocalPort();
    }

    /** {@code faults} is asked once for each request. */
    public void strike(Supplier<Fault> faults) {
        this.faults = faults;
    }

    /** {@code drop} is asked once for each POST that a server has answered. */
    public void dropRepliesIf(BooleanSupplier drop) {
        this.drop = drop;
    }

    public int struck() {
        return struck.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void serve(Socket client) throws IOException {
        try (client;
                Socket server = connect()) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicReference<BooleanSupplier> dropping = new AtomicReference<>(() -> false);
            inBackground(() -> {
                try (server) {
                    forwardRequests(client, server.getOutputStream(), dropping);
                }
            });
            byte[] buffer = new byte[BUFFER];
            for (int count; (count = server.getInputStream().read(buffer)) > 0; ) {
                if (start(REPLY, buffer, count).lookingAt()
                        && requireNonNull(dropping.getAndSet(() -> false)).getAsBoolean()) {
                    struck.incrementAndGet();
                    return;
                }
                client.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    private void forwardRequests(Socket client, OutputStream server, AtomicReference<BooleanSupplier> dropping)
            throws IOException, InterruptedException {
        byte[] buffer = new byte[BUFFER];
        for (int count; (count = client.getInputStream().read(buffer)) > 0; ) {
            Matcher request = start(REQUEST, buffer, count);
            if (request.lookingAt()) {
                switch (faults.get()) {
                    case NONE -> dropping.set(request.group(1).equals("POST") ? drop : () -> false);
                    case DROP -> dropping.set(() -> true);
                    case SLOW -> {
                        struck.incrementAndGet();
                        Thread.sleep(ThreadLocalRandom.current().nextInt(3_000));
                    }
                    case FAIL -> {
                        struck.incrementAndGet();
                        client.getOutputStream().write(UNAVAILABLE);
                        return;
                    }
                }
            }
            server.write(buffer, 0, count);
        }
    }

    private static Matcher start(Pattern pattern, byte[] buffer, int count) {
        return pattern.matcher(new String(buffer, 0, Math.min(count, 10), StandardCharsets.ISO_8859_1));
    }

    private Socket connect() throws IOException {
        int first = connections.incrementAndGet();
        for (int tried = 1; ; tried++) {
            try {
                return new Socket(Loopback.HOST, ports.get((first + tried) % ports.size()));
            } catch (IOException e) {
                if (tried == ports.size()) {
                    throw e;
                }
            }
        }
    }

    private static void inBackground(Transfer transfer) {
        Thread thread = new Thread(
                () -> {
                    try {
                        transfer.run();
                    } catch (IOException | InterruptedException ignored) {
                        // One side has gone, and the other finds its connection closed.
                    }
                },
                "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
