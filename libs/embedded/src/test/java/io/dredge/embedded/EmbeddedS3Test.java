package io.dredge.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

class EmbeddedS3Test {
    @Test
    void keepsItsPortKeysAndObjectsAndRefusesOtherKeys(@TempDir Path folder) throws Exception {
        EmbeddedS3 first = new EmbeddedS3(folder);
        try (first;
                S3Client client = client(first, first.secretAccessKey())) {
            first.start();
            first.createBucket("lake");
            client.putObject(put -> put.bucket("lake").key("a/b"), RequestBody.fromString("kept"));
        }

        try (EmbeddedS3 second = new EmbeddedS3(folder);
                S3Client client = client(first, first.secretAccessKey());
                S3Client stranger = client(first, "wrong")) {
            second.start();

            assertThat(client.getObjectAsBytes(get -> get.bucket("lake").key("a/b"))
                            .asUtf8String())
                    .isEqualTo("kept");
            assertThatThrownBy(() ->
                            stranger.getObjectAsBytes(get -> get.bucket("lake").key("a/b")))
                    .hasMessageContaining("403");
        }
        assertThat(Files.getPosixFilePermissions(folder.resolve("settings.properties")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    private static S3Client client(EmbeddedS3 server, String secret) {
        return S3Client.builder()
                .endpointOverride(URI.create(server.endpoint()))
                .region(Region.of(server.region()))
                .forcePathStyle(true)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(server.accessKeyId(), secret)))
                .build();
    }
}
