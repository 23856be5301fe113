package io.dredge.service.tables;

import io.dredge.core.table.Format;
import io.dredge.delta.DeltaTables;
import io.dredge.hudi.HudiTables;
import io.dredge.iceberg.IcebergTables;
import io.dredge.iceberg.catalog.TableBackends;
import io.dredge.service.WorkFolder;
import io.dredge.service.attached.AttachedTables;
import io.dredge.storage.Storage;
import io.dredge.tables.FormatAdapters;
import java.time.Duration;
import java.util.Map;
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
        return new FormatAdapters(
                storage,
                Map.of(
                        Format.ICEBERG, new IcebergTables(storage, backends, attached::open),
                        Format.DELTA, new DeltaTables(storage, backends),
                        Format.HUDI, new HudiTables(storage, backends, work.path(), stuckAfter)));
    }
}
