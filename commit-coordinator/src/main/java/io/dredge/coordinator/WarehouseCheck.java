package io.dredge.coordinator;

import io.dredge.storage.Storage;
import io.dredge.storage.StorageProbe;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Keeps the coordinator from starting on a warehouse that it cannot write, or that ignores conditional writes. */
@Component
class WarehouseCheck {
    WarehouseCheck(Storage storage, @Value("${dredge.warehouse:}") String warehouse) {
        if (!warehouse.isBlank()) {
            StorageProbe.check(storage, warehouse);
        }
    }
}
