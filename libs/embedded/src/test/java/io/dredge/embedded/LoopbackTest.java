package io.dredge.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class LoopbackTest {
    @Test
    void aPortThatAServerListensOnIsNotFree() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName(Loopback.HOST))) {
            assertThatThrownBy(() -> Loopback.requireFree(server.getLocalPort(), "Free it"))
                    .hasMessageContaining("Free it");
        }
    }

    /** PostgreSQL's programs start while Kafka's ports are checked. */
    @Test
    void aPortStaysFreeWhileAnotherThreadStartsProcesses() throws InterruptedException, ExecutionException {
        int port = Loopback.freePort();
        FutureTask<Integer> failedProcesses = new FutureTask<>(() -> {
            int failed = 0;
            for (int i = 0; i < 100; i++) {
                failed += new ProcessBuilder("true").start().waitFor();
            }
            return failed;
        });
        new Thread(failedProcesses).start();

        while (!failedProcesses.isDone()) {
            Loopback.requireFree(port, "The check itself has taken it");
        }

        assertThat(failedProcesses.get()).isZero();
    }
}
