package io.dredge.benchmarks.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.UnaryOperator;

/** Answers ListObjectsV2. A page holds at most 1,000 keys and common prefixes together. */
record ListRequests(NavigableMap<String, StoredObject> objects) {
    private static final int MAX_KEYS = 1000;

    void list(S3Call call) {
        String bucket = call.bucket + "/";
        String prefix = bucket + call.parameter("prefix", "");
        String delimiter = call.parameter("delimiter", "");
        int limit = Math.min(MAX_KEYS, Integer.parseInt(call.parameter("max-keys", Integer.toString(MAX_KEYS))));
        boolean encoded = call.has("encoding-type");
        UnaryOperator<String> key = name -> encoded
                ? URLEncoder.encode(name.substring(bucket.length()), UTF_8).replace("%2F", "/")
                : name.substring(bucket.length());
        String after = call.has("continuation-token")
                ? new String(Base64.getUrlDecoder().decode(call.parameter("continuation-token", "")), UTF_8)
                : bucket + call.parameter("start-after", "");

        Xml page = new Xml("ListBucketResult").add("Name", call.bucket).add("Prefix", key.apply(prefix));
        List<Xml> common = new ArrayList<>();
        int count = 0;
        Map.Entry<String, StoredObject> next =
                after.compareTo(prefix) < 0 ? objects.ceilingEntry(prefix) : objects.higherEntry(after);
        for (; next != null && next.getKey().startsWith(prefix) && count < limit; next = objects.higherEntry(after)) {
            String name = next.getKey();
            int end = delimiter.isEmpty() ? -1 : name.indexOf(delimiter, prefix.length());
            if (end < 0) {
                page.add(contents(key.apply(name), next.getValue()));
                after = name;
                count++;
                continue;
            }
            String folder = name.substring(0, end + delimiter.length());
            // S3 leaves out a common prefix that does not sort after the start.
            if (folder.compareTo(after) > 0) {
                common.add(new Xml("CommonPrefixes").add("Prefix", key.apply(folder)));
                count++;
            }
            after = folder + Character.MAX_VALUE;
        }
        common.forEach(page::add);
        boolean truncated = next != null && next.getKey().startsWith(prefix);
        call.answer(page.add("KeyCount", count)
                .add("MaxKeys", limit)
                .add("EncodingType", encoded ? "url" : null)
                .add("IsTruncated", truncated)
                .add(
                        "NextContinuationToken",
                        truncated ? Base64.getUrlEncoder().encodeToString(after.getBytes(UTF_8)) : null));
    }

    private static Xml contents(String key, StoredObject object) {
        return new Xml("Contents")
                .add("Key", key)
                .add("LastModified", object.modified())
                .add("ETag", object.tag())
                .add("Size", object.content().length)
                .add("StorageClass", "STANDARD");
    }
}
