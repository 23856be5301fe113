package io.dredge.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Stands before the S3 server. While it has a fault, that strikes half of the requests. */
final class FaultyProxy implements AutoCloseable {
    enum Fault {
        NONE,
        SLOW,
        /** The request is answered with 503, and not carried out. */
        FAIL,
        /** The request is carried out, and its reply is lost. */
        DROP
    }

    private static final byte[] UNAVAILABLE =
            "HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".getBytes(US_ASCII);

    private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong struck = new AtomicLong();
    private final Random random;
    private volatile Fault fault = Fault.NONE;

    FaultyProxy(int serverPort, long seed) throws IOException {
        random = new Random(seed);
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                threads.submit(() -> relay(client, server));
                threads.submit(() -> relay(server, client));
            }
        });
    }

    String endpoint() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    void set(Fault next) {
        fault = next;
    }

    long requestsStruck() {
        return struck.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private boolean relay(Socket from, Socket to) throws IOException, InterruptedException {
        try (from;
                to) {
            byte[] buffer = new byte[64 << 10];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                String start = new String(buffer, 0, Math.min(length, 10), US_ASCII);
                if (start.matches("(?s)(GET|HEAD|PUT|POST|DELETE) /.*")) {
                    if (strikes(Fault.FAIL)) {
                        from.getOutputStream().write(UNAVAILABLE);
                        return false;
                    }
                    if (strikes(Fault.SLOW)) {
                        Thread.sleep(random.nextInt(3_000));
                    }
                } else if (start.equals("HTTP/1.1 2") && strikes(Fault.DROP)) {
                    return false;
                }
                to.getOutputStream().write(buffer, 0, length);
            }
            return true;
        }
    }

    private boolean strikes(Fault kind) {
        boolean hit = fault == kind && random.nextBoolean();
        struck.addAndGet(hit ? 1 : 0);
        return hit;
    }
}
