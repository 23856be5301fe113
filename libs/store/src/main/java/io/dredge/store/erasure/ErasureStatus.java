package io.dredge.store.erasure;

public enum ErasureStatus {
    PENDING,
    IN_PROGRESS,
    BLOCKED,
    COMPLETED,
    CANCELLED
}
