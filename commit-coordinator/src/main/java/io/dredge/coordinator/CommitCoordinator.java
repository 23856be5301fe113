package io.dredge.coordinator;

import io.dredge.service.startup.ServiceConfiguration;
import io.dredge.service.startup.ServiceLauncher;
import io.dredge.service.tables.AllowedLocations;
import io.dredge.storage.Storage;
import io.dredge.storage.StorageProbe;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.PropertySource;

/** The Iceberg REST catalog under {@code /catalog}, and the queue of each table. */
@SpringBootApplication(proxyBeanMethods = false, nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class)
@ConfigurationPropertiesScan
@Import(ServiceConfiguration.class)
@PropertySource("classpath:dredge-coordinator.properties")
public class CommitCoordinator {
    public static void main(String[] args) {
        ServiceLauncher.run(CommitCoordinator.class, 8181, args);
    }

    /** Keeps the coordinator from starting on a warehouse that it cannot write, or that ignores conditional writes. */
    @Bean
    InitializingBean warehouseCheck(Storage storage, AllowedLocations locations) {
        return () -> {
            if (!locations.warehouse().isBlank()) {
                StorageProbe.check(storage, locations.warehouse());
            }
        };
    }
}
