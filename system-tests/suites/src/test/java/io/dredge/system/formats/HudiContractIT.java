package io.dredge.system.formats;

import io.dredge.harness.HudiSpark;
import io.dredge.harness.Shared;
import io.dredge.harness.Spark;

/** On a copy-on-write table. */
class HudiContractIT extends FormatContract {
    protected String type() {
        return "cow";
    }

    @Override
    protected Spark spark() {
        return HudiSpark.shared();
    }

    @Override
    protected Subject create(String location) {
        HudiSpark.Connected table =
                HudiSpark.create(Shared.dredge(), spark(), location, """
                (%s) using hudi partitioned by (region)
                tblproperties (type = '%s', primaryKey = 'id', orderingFields = 'ts', 'hoodie.parquet.small.file.limit' = '0')
                """.formatted(COLUMNS, type()));
        return new Subject(table.id(), table.sql());
    }

    @Override
    protected void refresh(Subject table) {
        spark().sql("refresh table " + table.sql());
    }
}
