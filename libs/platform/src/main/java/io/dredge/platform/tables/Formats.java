package io.dredge.platform.tables;

import io.dredge.delta.DeltaTables;
import io.dredge.formats.Adapter;
import io.dredge.formats.Adapters;
import io.dredge.hudi.HudiTables;
import io.dredge.iceberg.IcebergTables;
import io.dredge.iceberg.catalog.TableHomes;
import io.dredge.platform.WorkFolder;
import io.dredge.platform.attached.AttachedTables;
import io.dredge.storage.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The table formats that Dredge knows. */
@Configuration(proxyBeanMethods = false)
class Formats {
    @Bean
    Adapters tables(
            Storage storage,
            TableHomes homes,
            AttachedTables attached,
            WorkFolder work,
            @Value("${dredge.hudi.stuck-after:10m}") Duration stuckAfter) {
        List<Adapter> adapters = new ArrayList<>();
        adapters.add(new IcebergTables(storage, homes, attached::open));
        adapters.add(new DeltaTables(storage, homes));
        adapters.add(new HudiTables(storage, homes, work.path(), stuckAfter));
        return new Adapters(storage, adapters);
    }
}
