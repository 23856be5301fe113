package io.dredge.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dredge.embedded.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** A load balancer for local HTTP servers that can cut a connection just as a POST is answered. */
public final class LossyProxy implements AutoCloseable {
    private static final int BUFFER = 64 << 10;

    private final ServerSocket listener;
    private final List<Integer> ports;
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicInteger dropped = new AtomicInteger();
    private volatile BooleanSupplier drop = () -> false;

    private interface Transfer {
        void run() throws IOException;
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

    /** {@code drop} is asked once for each POST that a server has answered. */
    public void dropRepliesIf(BooleanSupplier drop) {
        this.drop = drop;
    }

    public int dropped() {
        return dropped.get();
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
            AtomicBoolean posted = new AtomicBoolean();
            inBackground(() -> {
                try (server) {
                    forwardRequests(client.getInputStream(), server.getOutputStream(), posted);
                }
            });
            byte[] buffer = new byte[BUFFER];
            for (int count = server.getInputStream().read(buffer);
                    count > 0;
                    count = server.getInputStream().read(buffer)) {
                if (posted.getAndSet(false) && drop.getAsBoolean()) {
                    dropped.incrementAndGet();
                    return;
                }
                client.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    private static void forwardRequests(InputStream client, OutputStream server, AtomicBoolean posted)
            throws IOException {
        byte[] buffer = new byte[BUFFER];
        for (int count = client.read(buffer); count > 0; count = client.read(buffer)) {
            if (new String(buffer, 0, Math.min(count, 5), ISO_8859_1).equals("POST ")) {
                posted.set(true);
            }
            server.write(buffer, 0, count);
        }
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
                    } catch (IOException ignored) {
                        // One side has gone, and the other finds its connection closed.
                    }
                },
                "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
