package io.dredge.core.table;

public enum Format {
    ICEBERG,
    DELTA,
    HUDI
}
