package io.dredge.api.console;

import io.dredge.service.security.RouteRule;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.CacheControl;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The console's paths. Only the sign-in page and its styles are open. */
@Configuration(proxyBeanMethods = false)
class ConsoleConfiguration implements WebMvcConfigurer {
    static final String ROOT = "/console";
    static final String SIGN_IN = ROOT + "/sign-in";
    static final String ASSETS = ROOT + "/assets";

    @Bean
    RouteRule openSignIn() {
        return RouteRule.open(SIGN_IN);
    }

    @Bean
    RouteRule openAssets() {
        return RouteRule.open(ASSETS);
    }

    @Override
    public void addResourceHandlers(ResourceHandlerRegistry registry) {
        registry.addResourceHandler(ASSETS + "/*")
                .addResourceLocations("classpath:/console/")
                .setCacheControl(CacheControl.noCache());
    }
}
