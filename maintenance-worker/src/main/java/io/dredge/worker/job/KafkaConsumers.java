package io.dredge.worker.job;

import java.time.Duration;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/**
 * A worker's fetches wait long at the broker, so that an idle worker sends few. Closing a consumer would wait for its
 * fetch to return. These consumers have no group and commit no offset, so they close without waiting.
 */
@Configuration(proxyBeanMethods = false)
class KafkaConsumers {
    @Bean
    DefaultKafkaConsumerFactoryCustomizer consumersCloseAtOnce() {
        return KafkaConsumers::customize;
    }

    @SuppressWarnings("unchecked")
    private static <K, V> void customize(DefaultKafkaConsumerFactory<K, V> factory) {
        factory.addPostProcessor(consumer -> {
            ProxyFactory proxy = new ProxyFactory(consumer);
            proxy.addAdvice((MethodInterceptor) call -> {
                if (!call.getMethod().getName().equals("close")) {
                    return call.proceed();
                }
                consumer.close(CloseOptions.timeout(Duration.ZERO));
                return null;
            });
            return (Consumer<K, V>) proxy.getProxy();
        });
    }
}
