package io.dredge.system.formats;

import io.dredge.harness.DeltaSpark;
import io.dredge.harness.Shared;
import io.dredge.harness.Spark;

class DeltaContractIT extends FormatContract {
    @Override
    protected Spark spark() {
        return DeltaSpark.shared();
    }

    @Override
    protected Subject create(String location) {
        DeltaSpark.Connected table = DeltaSpark.create(
                Shared.dredge(), spark(), location, "(" + COLUMNS + ") using delta partitioned by (region)");
        return new Subject(table.id(), table.sql());
    }
}
