package io.dredge.embedded;

import java.nio.file.Path;

/** The embedded S3 server as a process of its own, which the compose file runs. */
public final class S3Server {
    private S3Server() {}

    public static void main(String[] arguments) {
        String secret = System.getenv("S3_SECRET_ACCESS_KEY");
        if (arguments.length != 3 || secret == null || secret.isBlank()) {
            System.err.println("Set S3_SECRET_ACCESS_KEY, and pass FOLDER URL BUCKET");
            System.exit(2);
            return;
        }
        EmbeddedS3 s3 = new EmbeddedS3(Path.of(arguments[0]));
        s3.createBucket(arguments[2]);
        s3.listen(arguments[1], secret);
    }
}
