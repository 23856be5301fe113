package io.dredge.benchmarks.store;

/** A refusal, with S3's status and code. */
final class S3Error extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    S3Error(int status, String code) {
        super(code, null, false, false);
        this.status = status;
    }

    Xml document() {
        return new Xml("Error").add("Code", getMessage()).add("Message", getMessage());
    }
}
