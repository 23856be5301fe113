package io.dredge.worker.job;

import io.dredge.core.job.JobDefaults;
import io.dredge.embedded.Database;
import io.dredge.embedded.SharedServers;
import io.dredge.service.startup.ServiceConfiguration;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.PropertySource;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** A worker that knows only the scripted jobs. It can be frozen, as by a long pause of its process. */
final class TestWorker implements AutoCloseable {
    @EnableAutoConfiguration
    @ComponentScan
    @EnableConfigurationProperties(WorkerProperties.class)
    @Import(ServiceConfiguration.class)
    @PropertySource("classpath:dredge-worker.properties")
    static class JobsAlone {}

    private final ConfigurableApplicationContext context;
    volatile boolean frozen;

    TestWorker(List<JobDefinition> jobs, Database database) {
        context = new SpringApplicationBuilder(JobsAlone.class)
                .web(WebApplicationType.NONE)
                .initializers((GenericApplicationContext beans) -> {
                    jobs.forEach(job -> beans.registerBean(job.type(), JobDefinition.class, () -> job));
                    beans.registerBean(
                            JobDefaults.class, () -> (table, type) -> Map.of(), bean -> bean.setPrimary(true));
                    beans.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
                        @Override
                        public Object postProcessAfterInitialization(Object bean, String name) {
                            return bean instanceof DataSource source ? freezable(source) : bean;
                        }
                    });
                })
                .run(
                        "--spring.datasource.url=" + database.url(),
                        "--spring.datasource.username=" + database.user(),
                        "--spring.datasource.password=" + database.password(),
                        "--spring.kafka.bootstrap-servers="
                                + SharedServers.kafka().bootstrapServers(),
                        "--dredge.tokens=a-token-for-this-test",
                        "--dredge.secret-key=a-key-for-this-test",
                        "--dredge.work-dir=target/work",
                        "--dredge.worker.groups=2",
                        "--dredge.worker.partition-size=2MB",
                        "--dredge.worker.commit-groups=8",
                        "--dredge.worker.lease=5s");
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    @Override
    public void close() {
        frozen = false;
        context.close();
    }

    private DataSource freezable(DataSource source) {
        return new DelegatingDataSource(source) {
            @Override
            public Connection getConnection() throws SQLException {
                while (frozen) {
                    LockSupport.parkNanos(10_000_000);
                }
                return super.getConnection();
            }
        };
    }
}
