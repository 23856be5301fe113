package io.dredge.storage;

import java.time.Instant;

/** A multipart upload that was neither completed nor aborted. Its parts are stored, and cannot be read. */
public record UnfinishedUpload(String location, String id, Instant started) {}
