package io.dredge.tables;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FileNumbersTest {
    @Test
    void numbersTextsAsAMapThatKeptThemWould() {
        Random random = new Random(1);
        FileNumbers numbers = new FileNumbers();
        Map<String, Integer> expected = new HashMap<>();

        for (int step = 0; step < 50_000; step++) {
            String location = "s3://lake/t/data/" + random.nextInt(20_000) + ".parquet";
            expected.putIfAbsent(location, expected.size());

            assertThat(numbers.of(location)).isEqualTo(expected.get(location));
        }
    }
}
