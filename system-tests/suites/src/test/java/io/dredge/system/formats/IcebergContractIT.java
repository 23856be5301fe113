package io.dredge.system.formats;

import io.dredge.harness.Shared;
import io.dredge.harness.Spark;

class IcebergContractIT extends FormatContract {
    @Override
    protected Spark spark() {
        return Shared.spark();
    }

    @Override
    protected Subject create(String location) {
        String id = "lake." + Shared.dredge().newNamespace() + ".t";
        spark().sql("create table %s (%s) using iceberg partitioned by (region) location '%s'", id, COLUMNS, location);
        return new Subject(id, id);
    }
}
