package io.dredge.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The OpenAPI description names a schema for its class, and would describe two classes of one name as the same. */
class OpenApiNamesTest {
    private final Set<Class<?>> described = new HashSet<>();

    @Test
    void noTwoTypesInRequestsAndAnswersShareAName() throws ClassNotFoundException {
        var controllers = new ClassPathScanningCandidateComponentProvider(false);
        controllers.addIncludeFilter(new AnnotationTypeFilter(RestController.class));
        for (BeanDefinition controller : controllers.findCandidateComponents("io.dredge.api")) {
            for (Method route : Class.forName(controller.getBeanClassName()).getDeclaredMethods()) {
                if (AnnotatedElementUtils.hasAnnotation(route, RequestMapping.class)) {
                    collect(route);
                }
            }
        }

        assertThat(described).hasSizeGreaterThan(50);
        assertThat(described.stream()
                        .collect(Collectors.groupingBy(Class::getSimpleName))
                        .values())
                .filteredOn(types -> types.size() > 1)
                .isEmpty();
    }

    private void collect(Method route) {
        collect(ResolvableType.forMethodReturnType(route));
        for (Parameter parameter : route.getParameters()) {
            if (parameter.isAnnotationPresent(RequestBody.class)) {
                collect(ResolvableType.forType(parameter.getParameterizedType()));
            }
        }
    }

    private void collect(ResolvableType type) {
        Class<?> raw = type.toClass();
        if (raw.getName().startsWith("io.dredge.") && !raw.isEnum() && described.add(raw)) {
            for (Field field : raw.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    collect(ResolvableType.forField(field));
                }
            }
        }
        if (!raw.isEnum()) {
            for (ResolvableType argument : type.getGenerics()) {
                collect(argument);
            }
        }
    }
}
