package io.dredge.benchmarks.compaction;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;

/** DuckDB on local Parquet files, as a peer and as an independent reader. */
final class DuckDb implements AutoCloseable {
    private final Connection connection;

    DuckDb() throws SQLException {
        connection = DriverManager.getConnection("jdbc:duckdb:");
        run("set autoinstall_known_extensions = false");
        run("set enable_external_file_cache = false");
    }

    void copy(List<Path> files, Path to) {
        run("copy (from %s) to '%s' (format parquet, compression zstd, compression_level 3)"
                .formatted(scan(files), to));
    }

    /** The count of the rows and a hash of all their values, in any order. */
    String fingerprint(List<Path> files) {
        return run("select count(*) || ' ' || sum(hash(t)) from %s t".formatted(scan(files)));
    }

    String lookUp(List<Path> files, String condition) {
        return run("select sum(hash(t)) from %s t where %s".formatted(scan(files), condition));
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private static String scan(List<Path> files) {
        return files.stream().map(Path::toString).collect(Collectors.joining("', '", "read_parquet(['", "'])"));
    }

    private String run(String sql) {
        try (Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return "";
            }
            try (ResultSet rows = statement.getResultSet()) {
                return rows.next() ? String.valueOf(rows.getString(1)) : "";
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
