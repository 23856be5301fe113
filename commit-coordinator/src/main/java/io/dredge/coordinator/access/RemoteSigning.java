package io.dredge.coordinator.access;

import static java.util.Objects.requireNonNull;

import io.dredge.coordinator.namespace.LocationAllocator;
import io.dredge.coordinator.rest.CatalogRequest;
import io.dredge.coordinator.rest.CatalogResponse;
import io.dredge.coordinator.rest.CatalogRouter;
import io.dredge.coordinator.rest.CatalogRoutes;
import io.dredge.core.access.Permission;
import io.dredge.service.DredgeProperties;
import io.dredge.storage.S3Clients;
import io.dredge.storage.S3Settings;
import io.dredge.store.catalog.CatalogFolders;
import io.dredge.store.table.ManagedTableStore;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.requests.RemoteSignRequest;
import org.apache.iceberg.rest.responses.ImmutableRemoteSignResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Signs clients' S3 requests with the coordinator's credentials, within one table's location. */
@Component
public class RemoteSigning implements CatalogRoutes {
    private static final String DELEGATION = "X-Iceberg-Access-Delegation";
    private static final Pattern NOT_SIGNED =
            Pattern.compile("(?i)host|authorization|range|amz-sdk-.*|x-amz-date|x-amz-content-sha256");

    private final ManagedTableStore tables;
    private final CatalogFolders staging;
    private final LocationAllocator folders;
    private final @Nullable S3Settings s3;
    private final @Nullable URI endpoint;
    private final Supplier<AwsCredentialsProvider> credentials;
    private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();

    RemoteSigning(
            ManagedTableStore tables, CatalogFolders staging, LocationAllocator folders, DredgeProperties properties) {
        this.tables = tables;
        this.staging = staging;
        this.folders = folders;
        s3 = properties.s3();
        String given = s3 == null ? null : s3.endpoint();
        endpoint = given == null || given.isBlank() ? null : URI.create(given);
        credentials = SingletonSupplier.of(() -> S3Clients.credentials(requireNonNull(s3)));
    }

    @Override
    public void addTo(CatalogRouter router) {
        router.allowing(Endpoint.V1_TABLE_REMOTE_SIGN, call -> call.require(Permission.READ_ROWS, call.namespace()))
                .plain(Endpoint.V1_TABLE_REMOTE_SIGN, this::sign);
    }

    /** The table's configuration for a client that asks for remote signing; empty for any other. */
    public Map<String, String> config(CatalogRequest call, TableIdentifier name, String location) {
        if (s3 == null
                || !call.header(DELEGATION).orElse("").contains("remote-signing")
                || !CatalogFolders.of(location).startsWith("s3:")) {
            return Map.of();
        }
        String route = ResourcePaths.forCatalogProperties(Map.of()).remoteSign(name);
        Map<String, String> config = new TreeMap<>();
        config.put("s3.remote-signing-enabled", "true");
        config.put("client.region", s3.region());
        // Clients of different versions and languages each look for the route under one of these.
        config.put("signer.endpoint", route);
        config.put("s3.signer.endpoint", route);
        config.put("s3.signer", "S3V4RestSigner");
        if (endpoint != null) {
            config.put("s3.endpoint", endpoint.toString());
            config.put("s3.path-style-access", "true");
        }
        return config;
    }

    private CatalogResponse sign(CatalogRequest call) {
        RemoteSignRequest request = call.body(RemoteSignRequest.class);
        if (s3 == null || !Objects.requireNonNullElse(request.provider(), "s3").equals("s3")) {
            throw new IllegalArgumentException("This catalog signs only for the S3 that dredge.s3 configures");
        }
        S3Request touched = S3Request.of(request, endpoint);
        if (touched.writes()) {
            call.require(Permission.WRITE, call.namespace());
        }
        requireWithin(call, touched);
        SdkHttpRequest.Builder unsigned = SdkHttpRequest.builder()
                .method(SdkHttpMethod.fromValue(request.method()))
                .uri(request.uri());
        request.headers().forEach((name, values) -> {
            if (!NOT_SIGNED.matcher(name).matches()) {
                unsigned.putHeader(name, values);
            }
        });
        String body = request.body();
        if (body == null) {
            // The signer insists on hashing the payload of a plain HTTP request, and the payload is not here.
            unsigned.putHeader("Host", request.uri().getAuthority())
                    .protocol("https")
                    .port(request.uri().getPort());
        }
        SdkHttpRequest signed = signer.sign(
                        sign -> sign.identity(credentials.get().resolveCredentials())
                                .request(unsigned.build())
                                // A bulk delete's body is signed, so that other keys cannot be put in their place.
                                .payload(body == null ? null : ContentStreamProvider.fromUtf8String(body))
                                .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, body != null)
                                .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                                .putProperty(AwsV4HttpSigner.REGION_NAME, request.region())
                                .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                                .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
                .request();
        return CatalogResponse.of(ImmutableRemoteSignResponse.builder()
                        .uri(request.uri())
                        .headers(signed.headers())
                        .build())
                .withHeader(HttpHeaders.CACHE_CONTROL, touched.writes() ? "no-cache" : "private");
    }

    private void requireWithin(CatalogRequest call, S3Request touched) {
        TableIdentifier name = call.identifier();
        if (tables.find(name)
                .or(() -> tables.findMirrored(name).filter(table -> !touched.writes()))
                .filter(table -> touched.isWithin(CatalogFolders.of(table.location())))
                .isPresent()) {
            return;
        }
        String staged = staging.staged(name).stream()
                .filter(touched::isWithin)
                .findFirst()
                .orElseThrow(() -> new ForbiddenException("The request reaches outside the location of %s", name));
        // Another table may have been created there since.
        folders.requirePermitted(call.caller(), List.of(staged));
        folders.requireFree(staged, null, null);
    }
}
