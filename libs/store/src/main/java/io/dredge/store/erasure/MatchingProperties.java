package io.dredge.store.erasure;

import io.dredge.core.erasure.PhoneNumbers;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** @param phoneRegion the two letters of the country whose phone numbers are written without a country code */
@ConfigurationProperties("dredge.erasure")
public record MatchingProperties(@Nullable String phoneRegion) {
    public PhoneNumbers phones() {
        return PhoneNumbers.of(phoneRegion);
    }
}
