package io.dredge.harness;

import io.dredge.embedded.Database;
import io.dredge.embedded.EmbeddedKafka;
import io.dredge.embedded.EmbeddedPostgres;
import io.dredge.embedded.EmbeddedS3;
import io.dredge.embedded.EmbeddedServer;
import io.dredge.embedded.Loopback;
import io.dredge.standalone.client.ConnectionInfo;
import io.dredge.storage.S3Settings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The services as separate processes, as in production, on a PostgreSQL, Kafka and S3 of their own that this JVM runs.
 * Any of them can be stopped and started again.
 *
 * <pre>{@code
 * try (Cluster cluster = new Cluster(Checkout.scratch("name"), Service::fromClassPath)) {
 *     ServiceProcess worker = cluster.add(Service.WORKER);
 *     Installation dredge = cluster.start();
 * }
 * }</pre>
 */
public final class Cluster implements AutoCloseable {
    private final Path folder;
    private final Function<Service, List<String>> launch;
    private final EmbeddedPostgres postgres;
    private final EmbeddedKafka kafka;
    private final EmbeddedS3 s3;
    private final Map<String, String> properties = new HashMap<>();
    private final List<ServiceProcess> processes = new CopyOnWriteArrayList<>();
    private final ServiceProcess coordinator;
    private final ServiceProcess api;
    private final Installation installation;

    /** Lays out one coordinator and one API, with the scheduler off and no worker. Nothing runs yet. */
    public Cluster(Path folder, Function<Service, List<String>> launch) {
        this(folder, launch, EmbeddedS3::new);
    }

    public Cluster(Path folder, Function<Service, List<String>> launch, Function<Path, EmbeddedS3> store) {
        this.folder = folder;
        this.launch = launch;
        postgres = new EmbeddedPostgres(folder.resolve("postgres"));
        kafka = new EmbeddedKafka(folder.resolve("kafka"));
        s3 = store.apply(folder.resolve("s3"));
        coordinator = add(Service.COORDINATOR);
        api = add(Service.API);

        Database database = postgres.database();
        ConnectionInfo connection = new ConnectionInfo(
                api.url(),
                coordinator.url() + "/catalog",
                UUID.randomUUID().toString(),
                kafka.bootstrapServers(),
                new S3Settings(s3.endpoint(), s3.region(), s3.accessKeyId(), s3.secretAccessKey()));
        set("spring.datasource.url", database.url());
        set("spring.datasource.username", database.user());
        set("spring.datasource.password", database.password());
        set("spring.kafka.bootstrap-servers", connection.kafka());
        set("dredge.tokens", connection.token());
        set("dredge.secret-key", UUID.randomUUID().toString());
        set("dredge.catalog-uri", connection.catalog());
        set("dredge.warehouse", s3.createBucket("warehouse"));
        set("dredge.work-dir", folder.resolve("work").toString());
        set("dredge.scheduler.enabled", "false");
        set("dredge.s3.endpoint", s3.endpoint());
        set("dredge.s3.region", s3.region());
        set("dredge.s3.access-key-id", s3.accessKeyId());
        set("dredge.s3.secret-access-key", s3.secretAccessKey());
        new JsonMapper().writeValue(folder.resolve(ConnectionInfo.FILE), connection);
        installation = new Installation(folder);
        // PostgreSQL is a process of its own, which would outlive an interrupted run.
        Runtime.getRuntime().addShutdownHook(new Thread(postgres::stop));
    }

    /** Sets a Spring property for every process that starts from now on. */
    public Cluster set(String name, String value) {
        properties.put(name, value);
        return this;
    }

    /** One more process, on a port of its own. It runs from its own {@code start}, or from the cluster's. */
    public ServiceProcess add(Service service) {
        Path home = folder.resolve(service.module() + "-" + processes.size());
        ServiceProcess process = new ServiceProcess(home, Loopback.freePort(), launch.apply(service), properties);
        processes.add(process);
        return process;
    }

    /** Starts whatever is not running, and waits until all is ready. */
    public Installation start() {
        servers().parallel().forEach(EmbeddedServer::start);
        processes.forEach(ServiceProcess::start);
        processes.forEach(ServiceProcess::awaitReady);
        return installation;
    }

    public ServiceProcess coordinator() {
        return coordinator;
    }

    public ServiceProcess api() {
        return api;
    }

    public EmbeddedPostgres postgres() {
        return postgres;
    }

    public EmbeddedKafka kafka() {
        return kafka;
    }

    public EmbeddedS3 s3() {
        return s3;
    }

    @Override
    public void close() {
        processes.forEach(ServiceProcess::kill);
        servers().parallel().forEach(EmbeddedServer::stop);
    }

    private Stream<EmbeddedServer> servers() {
        return Stream.of(postgres, kafka, s3);
    }
}
