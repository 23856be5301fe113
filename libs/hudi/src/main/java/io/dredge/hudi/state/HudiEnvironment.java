package io.dredge.hudi.state;

import io.dredge.hudi.client.HudiClient;
import io.dredge.rewrite.RewriteEngine;
import io.dredge.storage.Storage;
import io.dredge.tables.CoordinatorApi;
import java.nio.file.Path;
import java.time.Duration;

/**
 * What a service lends to every Hudi table that it opens.
 *
 * @param scratch a local folder for files that do not outlive a call
 * @param silence a pending instant that shows no sign of life for this long has failed
 */
public record HudiEnvironment(
        HudiClient client, CoordinatorApi coordinator, Path scratch, Duration silence, HudiMetadataCache memory) {
    public Storage storage() {
        return client.storage();
    }

    public RewriteEngine engine() {
        return new RewriteEngine(storage());
    }
}
