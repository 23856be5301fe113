package io.dredge.iceberg.attached;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The kinds of catalog that can be attached, and the properties that each takes. The names are those of Iceberg's
 * clients. Those that would load a class or wait for a person are left out.
 */
public enum CatalogType {
    REST(
            "uri",
            "https?://.+",
            "warehouse",
            "prefix",
            "token",
            "credential",
            "scope",
            "audience",
            "resource",
            "oauth2-server-uri",
            "token-refresh-enabled",
            "token-exchange-enabled",
            "header.*",
            "rest-page-size",
            "rest.auth.type",
            "rest.auth.basic.username",
            "rest.auth.basic.password",
            "rest.signing-name",
            "rest.signing-region",
            "rest.access-key-id",
            "rest.secret-access-key",
            "rest.client.connection-timeout-ms",
            "rest.client.socket-timeout-ms"),
    NESSIE(
            "uri",
            "https?://.+/v2",
            "warehouse",
            "ref",
            "authentication.type",
            "authentication.token",
            "authentication.username",
            "authentication.password",
            "authentication.oauth2.issuer-url",
            "authentication.oauth2.token-endpoint",
            "authentication.oauth2.client-id",
            "authentication.oauth2.client-secret",
            "authentication.oauth2.client-scopes",
            "transport.connect-timeout",
            "transport.read-timeout"),
    JDBC(
            "uri",
            "jdbc:postgresql://[^?;]+",
            "warehouse",
            "catalog-name",
            "jdbc.user",
            "jdbc.password",
            "jdbc.currentSchema",
            "jdbc.ssl",
            "jdbc.sslmode",
            "jdbc.sslrootcert",
            "jdbc.connectTimeout",
            "jdbc.socketTimeout"),
    GLUE(
            "client.region",
            "[a-z0-9-]+",
            "warehouse",
            "glue.id",
            "glue.endpoint",
            "glue.access-key-id",
            "glue.secret-access-key"),
    HIVE("uri", "thrift://.+", "warehouse"),
    HADOOP("warehouse", "(s3[an]?://|file:/|/).+", "writers");

    private static final Pattern SECRET =
            Pattern.compile("header\\..*|credential|(.*[.-])?(token|password|secret|secret-access-key)");

    private final String address;
    private final String addressForm;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> keys;

    CatalogType(String address, String addressForm, String... others) {
        this.address = address;
        this.addressForm = addressForm;
        keys = Stream.concat(Stream.of(address), Stream.of(others)).toList();
    }

    static boolean isSecret(String key) {
        return SECRET.matcher(key).matches();
    }

    /** The one property that must be given. */
    String address() {
        return address;
    }

    String addressForm() {
        return addressForm;
    }

    List<String> keys() {
        return keys;
    }

    boolean takes(String key) {
        return keys.contains(key.matches("header\\.[\\w-]+") ? "header.*" : key);
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
