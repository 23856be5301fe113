package io.dredge.service.security;

import io.dredge.core.access.Caller;
import io.dredge.core.access.Grant;
import io.dredge.core.access.Permission;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Holds each route to its {@link Requires}, before its body is read. */
@Configuration(proxyBeanMethods = false)
class RouteAccess implements WebMvcConfigurer, HandlerInterceptor {
    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        // Only an open route has no caller, and Spring's own handlers show errors and the API's description.
        if (request.getAttribute(RequestGuard.CALLER) instanceof Caller caller
                && handler instanceof HandlerMethod route
                && route.getBeanType().getName().startsWith("io.dredge.")) {
            Requires needed = requirement(route);
            if (needed == null) {
                caller.require(Permission.ADMINISTER, Grant.EVERYWHERE);
            } else if (needed.anywhere()) {
                caller.requireSomewhere(needed.value());
            } else {
                caller.require(needed.value(), scope(request));
            }
        }
        return true;
    }

    static String pattern(HttpServletRequest request) {
        return String.valueOf(request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE));
    }

    @SuppressWarnings("unchecked")
    static Map<String, String> variables(HttpServletRequest request) {
        return Objects.requireNonNullElse(
                (Map<String, String>) request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE), Map.of());
    }

    private static @Nullable Requires requirement(HandlerMethod route) {
        Requires own = route.getMethodAnnotation(Requires.class);
        return own != null ? own : route.getBeanType().getAnnotation(Requires.class);
    }

    private static String scope(HttpServletRequest request) {
        Map<String, String> variables = variables(request);
        String table = variables.get("id");
        if (table != null && pattern(request).contains("/tables/{id}")) {
            return Caller.scopeOf(table);
        }
        String namespace = variables.get("namespace");
        return namespace == null ? Grant.EVERYWHERE : "lake." + namespace.replace('\u001f', '.');
    }
}
