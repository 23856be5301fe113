package io.dredge.embedded;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on 127.0.0.1. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    // Below the range that systems hand to outgoing connections, so that a kept port is still free later.
    private static final int FIRST_PORT = 15_000;
    private static final int LAST_PORT = 32_000;
    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    public static int freePort() {
        return ThreadLocalRandom.current()
                .ints(1000, FIRST_PORT, LAST_PORT)
                .filter(port -> isFree(port) && HANDED_OUT.add(port))
                .findFirst()
                .orElseThrow(() -> new DredgeException(ErrorCode.RESOURCE_IN_USE, "No port is free on " + HOST));
    }

    /** Fails with the given advice unless a server could listen on the port. */
    public static void requireFree(int port, String advice) {
        try {
            bind(port);
        } catch (IOException e) {
            throw new DredgeException(
                    ErrorCode.RESOURCE_IN_USE,
                    "Cannot listen on port " + port + ": " + e.getMessage() + ". " + advice,
                    e);
        }
    }

    private static boolean isFree(int port) {
        try {
            bind(port);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** It must not listen: a process that another thread is starting holds a copy of the socket for a moment. */
    private static void bind(int port) throws IOException {
        try (Socket socket = new Socket()) {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(HOST, port));
        }
    }
}
