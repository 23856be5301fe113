package io.dredge.embedded;

/** A server on 127.0.0.1 that can be stopped, and started again on the same port with the same state. */
public interface EmbeddedServer extends AutoCloseable {
    /** Returns once the server accepts requests. Does nothing if it is running. */
    void start();

    /** Does nothing if the server is not running. */
    void stop();

    int port();

    @Override
    default void close() {
        stop();
    }
}
