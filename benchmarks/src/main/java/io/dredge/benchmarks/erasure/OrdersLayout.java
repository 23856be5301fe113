package io.dredge.benchmarks.erasure;

/** How a table of {@link CustomerOrders} is divided. In every layout, ten files hold the person. */
record OrdersLayout(int megabytes, int files, int partitions) {
    /** So many files are generated. A table with more has copies of them, and every tenth holds the person. */
    static final int ORIGINALS = 100;

    private static final int HOLDERS = 10;

    static OrdersLayout of(String kind, int megabytes) {
        return switch (kind) {
            case "partitioned" -> new OrdersLayout(megabytes, 24 * 40, 24);
            case "many" -> new OrdersLayout(megabytes, Integer.getInteger("bench.files", 10_000), 1);
            default -> new OrdersLayout(megabytes, ORIGINALS, 1);
        };
    }

    int megabytesOfOriginals() {
        return Math.max(1, megabytes * ORIGINALS / files);
    }

    int originalOf(int file) {
        int spacing = files / HOLDERS;
        if (file % spacing == 0 && file / spacing < HOLDERS) {
            return file / spacing * HOLDERS;
        }
        return file % ORIGINALS + (file % HOLDERS == 0 ? 1 : 0);
    }
}
