package io.dredge.platform.erasure;

public enum ErasureStatus {
    PENDING,
    IN_PROGRESS,
    BLOCKED,
    COMPLETED,
    CANCELLED
}
