package io.dredge.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.delta.actions.LogPaths;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogPathsTest {
    @ParameterizedTest
    @CsvSource({
        "t=10%253A30/a+b%20c.parquet, s3://b/t/t=10%3A30/a+b c.parquet",
        "t=10:30/a.parquet, s3://b/t/t=10:30/a.parquet",
        "s3a://other/x%2520y/a.parquet, s3://other/x%20y/a.parquet",
        "/elsewhere/a.parquet, s3://b/elsewhere/a.parquet",
        "file:/tmp/a.parquet, file:///tmp/a.parquet",
        "./x//a.parquet, s3://b/t/x/a.parquet",
        "../u/a.parquet, s3://b/u/a.parquet"
    })
    void resolvesAsReadersDo(String path, String location) {
        assertThat(LogPaths.resolve("s3://b/t", path)).isEqualTo(location);
    }

    @Property(tries = 200, seed = "3")
    void resolvesAnyEscapedName(
            @ForAll @StringLength(min = 1, max = 12) @Chars({'a', '%', '2', '+', ' ', ':', '#', '?', '=', 'é', '\n'})
                    String name) {
        String uri = URLEncoder.encode(name, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("%2B", "+");

        assertThat(URI.create(uri).getPath()).isEqualTo(name);
        assertThat(LogPaths.resolve("s3://b/t", uri)).isEqualTo("s3://b/t/" + name);
    }
}
