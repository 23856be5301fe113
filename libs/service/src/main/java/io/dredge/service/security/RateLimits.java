package io.dredge.service.security;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dredge.core.access.Caller;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.github.bucket4j.Bucket;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Limits the requests that one caller sends to this process. A burst may take five seconds' worth. */
@Component
class RateLimits {
    private static final int BURST_SECONDS = 5;

    private final long perSecond;
    private final LoadingCache<String, Bucket> buckets;

    RateLimits(@Value("${dredge.requests-per-second:5000}") long perSecond) {
        this.perSecond = perSecond;
        buckets = Caffeine.newBuilder()
                .expireAfterAccess(Duration.ofMinutes(1))
                .build(caller -> Bucket.builder()
                        .addLimit(limit -> limit.capacity(BURST_SECONDS * perSecond)
                                .refillGreedy(perSecond, Duration.ofSeconds(1)))
                        .build());
    }

    void admit(Caller caller) {
        if (!caller.equals(TokenAuthenticator.SERVICE)
                && !buckets.get(caller.name()).tryConsume(1)) {
            throw new DredgeException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    caller.name() + " is past the limit of " + perSecond + " requests a second");
        }
    }
}
