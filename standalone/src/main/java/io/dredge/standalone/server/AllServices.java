package io.dredge.standalone.server;

import io.dredge.api.ApiService;
import io.dredge.coordinator.CommitCoordinator;
import io.dredge.worker.MaintenanceWorker;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.http.converter.xml.JacksonXmlHttpMessageConverter;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The three services as one application. */
@Configuration(proxyBeanMethods = false)
@Import({CommitCoordinator.class, MaintenanceWorker.class, ApiService.class})
class AllServices implements WebMvcConfigurer {
    /** The embedded S3 server brings Jackson's XML module, with which Spring would answer browsers in XML. */
    @Override
    public void configureMessageConverters(HttpMessageConverters.ServerBuilder builder) {
        builder.configureMessageConvertersList(
                converters -> converters.removeIf(JacksonXmlHttpMessageConverter.class::isInstance));
    }
}
