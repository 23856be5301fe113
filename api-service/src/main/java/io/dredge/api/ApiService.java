package io.dredge.api;

import io.dredge.service.startup.ServiceConfiguration;
import io.dredge.service.startup.ServiceLauncher;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.PropertySource;

/** The REST API under {@code /api/v1}. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@ComponentScan(nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class)
@ConfigurationPropertiesScan
@Import(ServiceConfiguration.class)
@PropertySource("classpath:dredge-api.properties")
public class ApiService {
    public static void main(String[] args) {
        ServiceLauncher.run(ApiService.class, 8080, args);
    }
}
