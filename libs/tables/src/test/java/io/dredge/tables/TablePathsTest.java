package io.dredge.tables;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.table.Format;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablePathsTest {
    @ParameterizedTest
    @CsvSource({
        "s3://b/t/metadata/v1.metadata.json, ICEBERG, s3://b/t, true",
        "s3://b/t/metadata/v1.metadata.json.gz, ICEBERG, s3://b/t, true",
        "s3://b/t/elsewhere/v1.metadata.json, ICEBERG, s3://b/t, false",
        "s3://b/t/_delta_log/00000000000000000007.json, DELTA, s3://b/t, true",
        "s3://b/t/.hoodie/hoodie.properties, HUDI, s3://b/t, true",
        "s3://b/t/.hoodie/metadata/.hoodie/hoodie.properties, HUDI, s3://b/t/.hoodie/metadata, false"
    })
    void aMarkerNamesItsTable(String file, Format format, String table, boolean usual) {
        TablePaths.Marker marker = TablePaths.marker(file).orElseThrow();

        assertThat(marker.format()).isEqualTo(format);
        assertThat(marker.table()).isEqualTo(table);
        assertThat(marker.isInUsualPlace()).isEqualTo(usual);
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3://b/t/a.json", "s3://b/t/_delta_log/7.json", "s3://b/t/hoodie.properties"})
    void otherFilesMarkNothing(String file) {
        assertThat(TablePaths.marker(file)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"a/b.parquet, false", "_tmp/a, true", "a/.b, true", "_day=1/a, false", "_day=1/_a, true", "a_/, false"})
    void aPathIsHiddenByAnyOfItsNames(String path, boolean hidden) {
        assertThat(TablePaths.isHidden(path, name -> name.startsWith("_day="))).isEqualTo(hidden);
    }
}
