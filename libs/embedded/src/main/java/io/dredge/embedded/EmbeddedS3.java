package io.dredge.embedded;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;
import org.gaul.s3proxy.blobstore.BlobStore;
import org.gaul.s3proxy.nio2blob.TransientNio2BlobStore;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;

/** An S3 server in this JVM. Clients use path style. */
public final class EmbeddedS3 implements EmbeddedServer {
    private final Path folder;
    private final KeptSettings settings;
    private final BlobStore store;
    private @Nullable S3Proxy server;

    /** Keeps objects as files below the folder. It has no versioning, and reads {@code //} in a key as one slash. */
    public EmbeddedS3(Path folder) {
        this(folder, onDisk(folder.toAbsolutePath().normalize().resolve("data")));
    }

    private EmbeddedS3(Path folder, BlobStore store) {
        this.folder = folder;
        settings = new KeptSettings(folder);
        this.store = store;
    }

    /** Keeps objects in memory, across {@link #stop} too, and only its port and keys in the folder. */
    public static EmbeddedS3 inMemory(Path folder) {
        return new EmbeddedS3(folder, new TransientNio2BlobStore());
    }

    @Override
    public int port() {
        return settings.port("port");
    }

    public String endpoint() {
        return "http://" + Loopback.HOST + ":" + port();
    }

    public String region() {
        return "us-east-1";
    }

    public String accessKeyId() {
        return "dredge";
    }

    public String secretAccessKey() {
        return settings.secret("secret-access-key");
    }

    /** Creates the bucket unless it exists, and returns its location, {@code s3://name}. */
    public String createBucket(String name) {
        if (!store.containerExists(name)) {
            store.createContainer(name);
        }
        return "s3://" + name;
    }

    /** The file that holds an object, unless the server is {@link #inMemory}. Its time is the object's. */
    public Path fileOf(String location) {
        return folder.resolve("data").resolve(location.replaceFirst("s3[an]?://", ""));
    }

    /** Needs a server that is {@link #inMemory}. */
    public String createVersionedBucket(String name) {
        String location = createBucket(name);
        store.putBucketVersioning(name, BucketVersioningStatus.ENABLED);
        return location;
    }

    @Override
    public synchronized void start() {
        if (server != null) {
            return;
        }
        settings.requireFree("port", "S3 server");
        listen(endpoint(), secretAccessKey());
    }

    synchronized void listen(String endpoint, String secretAccessKey) {
        server = S3Proxy.builder()
                .blobStore(store)
                .endpoint(URI.create(endpoint))
                .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, accessKeyId(), secretAccessKey)
                .ignoreUnknownHeaders(true)
                .stopTimeout(0)
                .build();
        try {
            server.start();
        } catch (Exception e) {
            stop();
            throw new DredgeException(ErrorCode.UNAVAILABLE, "Cannot start the embedded S3 server: " + e, e);
        }
    }

    @Override
    public synchronized void stop() {
        try {
            if (server != null) {
                server.stop();
            }
        } catch (Exception e) {
            throw new DredgeException(ErrorCode.UNAVAILABLE, "Cannot stop the embedded S3 server: " + e, e);
        } finally {
            server = null;
        }
    }

    private static BlobStore onDisk(Path root) {
        try {
            return new FlushingBlobStore(PrivateFiles.createFolder(root));
        } catch (IOException e) {
            throw new DredgeException(ErrorCode.INVALID_CONFIGURATION, "Cannot create " + root + ": " + e, e);
        }
    }
}
