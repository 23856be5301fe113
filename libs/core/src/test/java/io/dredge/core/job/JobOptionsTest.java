package io.dredge.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.options.JobOptions;
import io.dredge.core.units.DataSize;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobOptionsTest {
    @Test
    void aRequestBeatsTheDefaults() {
        JobOptions options = new JobOptions(Map.of("size", "1KB"), Map.of("size", "2KB", "files", 5));

        assertThat(options.size("size")).contains(new DataSize(1024));
        assertThat(options.count("files", 1)).contains(5);
        assertThat(options.text("absent")).isEmpty();
    }

    @Test
    void errorsNameTheOptionItsValueAndTheRule() {
        JobOptions options = JobOptions.of(Map.of("files", 0, "age", "soon", "where", List.of("a")));

        assertThatThrownBy(() -> options.count("files", 1)).hasMessageContainingAll("'files'", "'0'", "from 1");
        assertThatThrownBy(() -> options.duration("age")).hasMessageContainingAll("'age'", "'soon'", "5d");
        assertThatThrownBy(() -> options.text("where")).hasMessageContainingAll("'where'", "single value");
        assertThatThrownBy(() -> options.allowOnly(List.of("files", "where")))
                .hasMessage("Unknown option 'age': choose from [files, where]");
    }
}
