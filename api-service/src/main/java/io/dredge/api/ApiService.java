package io.dredge.api;

import io.dredge.service.startup.ServiceConfiguration;
import io.dredge.service.startup.ServiceLauncher;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.PropertySource;
import org.springframework.format.FormatterRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The REST API under {@code /api/v1}. */
@SpringBootApplication(proxyBeanMethods = false, nameGenerator = FullyQualifiedAnnotationBeanNameGenerator.class)
@ConfigurationPropertiesScan
@Import(ServiceConfiguration.class)
@PropertySource("classpath:dredge-api.properties")
public class ApiService implements WebMvcConfigurer {
    public static void main(String[] args) {
        ServiceLauncher.run(ApiService.class, 8080, args);
    }

    /** Lets a query spell an enum in lower case, as the answers do. */
    @Override
    public void addFormatters(FormatterRegistry registry) {
        ApplicationConversionService.addApplicationConverters(registry);
    }
}
