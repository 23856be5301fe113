package io.dredge.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.soak.Soak;
import org.junit.jupiter.api.Test;

class SoakIT {
    @Test
    void everyKindOfFaultLeavesTheTablesRight() throws Exception {
        Soak.Outcome outcome = new Soak(1).run(15);

        assertThat(outcome.violations()).as(outcome.toString()).isEmpty();
        assertThat(outcome.counts())
                .containsKeys("writes to lake.soak.merge_on_read", "jobs succeeded", "erasures completed");
    }
}
