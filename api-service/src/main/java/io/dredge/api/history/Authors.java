package io.dredge.api.history;

import io.dredge.core.history.Version;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.stereotype.Component;

@Component
class Authors {
    Map<String, String> of(UUID table, List<Version> versions) {
        return new java.util.HashMap<>();
    }
}
