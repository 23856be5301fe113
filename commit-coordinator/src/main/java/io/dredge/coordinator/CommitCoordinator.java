package io.dredge.coordinator;

import io.dredge.service.startup.ServiceConfiguration;
import io.dredge.service.startup.ServiceLauncher;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.PropertySource;

/** The Iceberg REST catalog under {@code /catalog}, and the queue of each table. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@ComponentScan(nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class)
@ConfigurationPropertiesScan
@Import(ServiceConfiguration.class)
@PropertySource("classpath:dredge-coordinator.properties")
public class CommitCoordinator {
    public static void main(String[] args) {
        ServiceLauncher.run(CommitCoordinator.class, 8181, args);
    }
}
