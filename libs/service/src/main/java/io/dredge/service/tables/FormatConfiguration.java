package io.dredge.service.tables;

import io.dredge.delta.DeltaTables;
import io.dredge.hudi.HudiTables;
import io.dredge.iceberg.IcebergTables;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.service.WorkFolder;
import io.dredge.service.attached.AttachedTables;
import io.dredge.storage.Storage;
import io.dredge.tables.FormatAdapter;
import io.dredge.tables.FormatAdapters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The table formats that Dredge knows. */
@Configuration(proxyBeanMethods = false)
class FormatConfiguration {
    @Bean
    FormatAdapters tables(
            Storage storage,
            TableBackends backends,
            AttachedTables attached,
            WorkFolder work,
            @Value("${dredge.hudi.stuck-after:10m}") Duration stuckAfter) {
        List<FormatAdapter> adapters = new ArrayList<>();
        adapters.add(new IcebergTables(storage, backends, attached::open));
        adapters.add(new DeltaTables(storage, backends));
        adapters.add(new HudiTables(storage, backends, work.path(), stuckAfter));
        return new FormatAdapters(storage, adapters);
    }
}
