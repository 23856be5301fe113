package io.dredge.coordinator;

import com.fasterxml.jackson.databind.JsonNode;
import io.dredge.coordinator.queue.CommitQueues;
import io.dredge.core.access.Role;
import io.dredge.core.table.TableRef;
import io.dredge.embedded.Database;
import io.dredge.embedded.EmbeddedS3;
import io.dredge.embedded.SharedServers;
import io.dredge.iceberg.catalog.TableBackend;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.storage.S3Settings;
import io.dredge.storage.Storage;
import io.dredge.store.Secrets;
import io.dredge.store.access.AccessStore;
import io.dredge.store.table.TableDirectory;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.awaitility.Awaitility;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.util.function.SingletonSupplier;

/** A real coordinator in this JVM. All of them share one database, one bucket and one folder, as replicas do. */
public final class TestCoordinator implements AutoCloseable {
    public static final String TOKEN = "a-token-for-this-test";
    public static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "email", Types.StringType.get()));

    private static final Supplier<Database> DATABASE = SingletonSupplier.of(SharedServers::newDatabase);
    private static final Supplier<TestCoordinator> FIRST = SingletonSupplier.of(TestCoordinator::new);
    private static final Supplier<TestCoordinator> SECOND = SingletonSupplier.of(() ->
            new TestCoordinator("--dredge.coordinator.shortest-turn=20s", "--dredge.coordinator.keep-dropped=0s"));
    private static final Supplier<TestCoordinator> IMPATIENT = SingletonSupplier.of(() -> new TestCoordinator(
            "--dredge.coordinator.longest-wait=1s",
            "--dredge.coordinator.waiting-per-token=3",
            "--dredge.roots=s3://allowed/lake"));
    private static final Path WAREHOUSE =
            Path.of("target", "warehouse", UUID.randomUUID().toString()).toAbsolutePath();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final ConfigurableApplicationContext context;
    private final RESTCatalog catalog;

    public record Answer(int status, String body, java.net.http.HttpHeaders headers) {
        public JsonNode json() {
            return JsonUtil.parse(body, node -> node);
        }
    }

    private TestCoordinator(String... settings) {
        Database database = DATABASE.get();
        S3Settings s3 = s3();
        List<String> arguments = new ArrayList<>(List.of(
                "--server.port=0",
                "--spring.datasource.url=" + database.url(),
                "--spring.datasource.username=" + database.user(),
                "--spring.datasource.password=" + database.password(),
                "--spring.kafka.bootstrap-servers=" + SharedServers.kafka().bootstrapServers(),
                "--dredge.tokens=" + TOKEN,
                "--dredge.secret-key=a-key-for-this-test",
                "--dredge.work-dir=target/work",
                "--dredge.warehouse=file://" + WAREHOUSE,
                "--dredge.s3.endpoint=" + s3.endpoint(),
                "--dredge.s3.region=" + s3.region(),
                "--dredge.s3.access-key-id=" + s3.accessKeyId(),
                "--dredge.s3.secret-access-key=" + s3.secretAccessKey()));
        arguments.addAll(List.of(settings));
        // At exit the shared Kafka may stop first, and closing the producer would then wait for it.
        context = new SpringApplicationBuilder(CommitCoordinator.class)
                .registerShutdownHook(false)
                .run(arguments.toArray(String[]::new));
        catalog = new RESTCatalog(
                properties -> HTTPClient.builder(properties).uri(uri()).build());
        catalog.initialize("lake", Map.of("uri", uri(), "token", TOKEN, "io-impl", LocalFiles.class.getName()));
    }

    /** With the default settings. */
    public static TestCoordinator first() {
        return FIRST.get();
    }

    /** A replica of the first. Its turns outlast a slow machine, and tables that it drops cannot be restored. */
    public static TestCoordinator second() {
        return SECOND.get();
    }

    /** A replica on which three commits may wait, for a second. It has one root, {@code s3://allowed/lake}. */
    public static TestCoordinator impatient() {
        return IMPATIENT.get();
    }

    public static S3Settings s3() {
        EmbeddedS3 server = SharedServers.s3();
        return new S3Settings(server.endpoint(), server.region(), server.accessKeyId(), server.secretAccessKey());
    }

    public String uri() {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/catalog";
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    /** Iceberg's stock client. */
    public RESTCatalog catalog() {
        return catalog;
    }

    public RESTCatalog newCatalog(Map<String, String> settings) {
        Map<String, String> properties = new HashMap<>(Map.of("uri", uri(), "io-impl", LocalFiles.class.getName()));
        properties.putAll(settings);
        RESTCatalog client = new RESTCatalog();
        client.initialize("lake", properties);
        return client;
    }

    /** A name in a new namespace. */
    public TableIdentifier newName() {
        Namespace namespace = Namespace.of("n" + UUID.randomUUID().toString().substring(24));
        catalog.createNamespace(namespace);
        return TableIdentifier.of(namespace, "t");
    }

    public TableIdentifier newTable(Map<String, String> properties) {
        TableIdentifier name = newName();
        catalog.createTable(name, SCHEMA, PartitionSpec.unpartitioned(), properties);
        return name;
    }

    public BaseTable load(TableIdentifier name) {
        return (BaseTable) catalog.loadTable(name);
    }

    public TableRef ref(TableIdentifier name) {
        return bean(TableDirectory.class).require("lake." + name);
    }

    /** The coordinator as the other services call it. */
    public TableBackends backends() {
        return new TableBackends(
                bean(Storage.class), URI.create(uri()), bean(Secrets.class).serviceToken());
    }

    public TableBackend home(TableIdentifier name) {
        return backends().open(ref(name), null);
    }

    /**
     * Sends a request below {@code /v1/}, or below the root if the path starts with a slash, as the admin unless a
     * header says otherwise.
     */
    public CompletableFuture<Answer> send(String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(uri() + (path.startsWith("/") ? "" : "/v1/") + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .header("Authorization", "Bearer " + TOKEN)
                .header("Content-Type", "application/json");
        for (int at = 0; at < headers.length; at += 2) {
            request.setHeader(headers[at], headers[at + 1]);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> new Answer(response.statusCode(), response.body(), response.headers()));
    }

    public CompletableFuture<Answer> commit(TableIdentifier name, UpdateTableRequest request, String... headers) {
        return send("POST", path(name), UpdateTableRequestParser.toJson(request), headers);
    }

    public static String path(TableIdentifier name) {
        return "namespaces/" + name.namespace() + "/tables/" + name.name();
    }

    /** A new API token with one role on one scope. */
    public String newToken(Role role, String scope) {
        String name = UUID.randomUUID().toString();
        String token = AccessStore.PREFIX + name;
        jdbc().sql("insert into api_token (name, hash, created_by) values (?, ?, 'admin')")
                .params(name, AccessStore.hash(token))
                .update();
        jdbc().sql("insert into access_grant values (?, ?, ?)")
                .params("token:" + name, role.name(), scope)
                .update();
        return token;
    }

    public JdbcClient jdbc() {
        return bean(JdbcClient.class);
    }

    /** Keeps every writer of the table waiting, until the result is run. */
    public Runnable hold(TableIdentifier name) {
        UUID key = ref(name).key();
        bean(CommitQueues.class)
                .lock(key, "test", "test", Duration.ofMinutes(5))
                .join();
        return () -> bean(CommitQueues.class).release(key, "test");
    }

    /** Sends a commit, and returns once it waits in its table's queue. */
    public CompletableFuture<Answer> enqueue(TableIdentifier name, UpdateTableRequest request, String... headers) {
        int before = waiting();
        CompletableFuture<Answer> answer = commit(name, request, headers);
        eventually(() -> waiting() > before || answer.isDone());
        return answer;
    }

    public static void eventually(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(2))
                .until(condition);
    }

    /** How many commits wait in this coordinator's queues. */
    public int waiting() {
        return (int)
                bean(MeterRegistry.class).get("dredge.commits.waiting").gauge().value();
    }

    @Override
    public void close() {
        context.close();
    }
}
