package io.dredge.worker;

import io.dredge.service.startup.ServiceConfiguration;
import io.dredge.service.startup.ServiceLauncher;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.PropertySource;

/** The scheduler and the jobs. It serves health probes and metrics only. */
@SpringBootApplication(proxyBeanMethods = false, nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class)
@ConfigurationPropertiesScan
@Import(ServiceConfiguration.class)
@PropertySource("classpath:dredge-worker.properties")
public class MaintenanceWorker {
    public static void main(String[] args) {
        ServiceLauncher.run(MaintenanceWorker.class, 8282, args);
    }
}
