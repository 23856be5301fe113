package io.dredge.tables.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.i18n.phonenumbers.PhoneNumberUtil;
import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentitySearch;
import io.dredge.core.erasure.PrivacyDeclaration;
import io.dredge.tables.StepJson;
import io.dredge.tables.erasure.FilterableFiles.Description;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.TreeMap;
import java.util.UUID;
import javax.crypto.Mac;

/**
 * Computes a keyed hash of all that a filter depends on. A filter is stored under its start and signed with the whole,
 * so after any change it is neither found nor accepted. For one thread.
 */
final class FilterFingerprints {
    /** Raise it when a filter's layout or hashes change, or when a scan reads more of a file than it did. */
    private static final int VERSION = 1;

    private static final String PHONE_LIBRARY = phoneLibraryVersion();

    @SuppressWarnings("ArrayRecordComponent")
    record Fingerprint(byte[] bytes) {
        long id() {
            return ByteBuffer.wrap(bytes).getLong();
        }
    }

    private final Mac mac;
    private final byte[] ofTable;

    FilterFingerprints(FilterableFiles<?> files, FilterCrypto crypto) {
        IdentitySearch search = files.search();
        Map<String, List<String>> columns = new TreeMap<>(search.declaration().identities());
        boolean phones = columns.keySet().stream().anyMatch(Identity::isPhone);
        mac = crypto.newMac();
        // Java's release fixes the Unicode tables that normalise text.
        ofTable = mac.doFinal(StepJson.write(List.of(
                        VERSION,
                        Runtime.version().feature(),
                        search.subjects().describeRules(columns.keySet()),
                        phones ? PHONE_LIBRARY : "",
                        columns,
                        files.reading()))
                .getBytes(UTF_8));
    }

    /** A scan matches each column as one type, so it cannot record a column that has two. */
    static boolean canCover(PrivacyDeclaration declaration) {
        return declaration.identityColumns().size()
                == declaration.identities().values().stream()
                        .mapToInt(List::size)
                        .sum();
    }

    /** Empty if storage does not list one of the files. */
    Optional<Fingerprint> of(Description description, FileStamps stamps) {
        mac.reset();
        mac.update(ofTable);
        add(description.entry(), description.locations().size());
        for (String location : description.locations()) {
            OptionalLong stamp = stamps.of(location);
            if (stamp.isEmpty()) {
                return Optional.empty();
            }
            add(location, stamp.getAsLong());
        }
        return Optional.of(new Fingerprint(mac.doFinal()));
    }

    private void add(String text, long number) {
        byte[] bytes = text.getBytes(UTF_8);
        mac.update(ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(number)
                .putInt(bytes.length)
                .array());
        mac.update(bytes);
    }

    /** Each release knows other numbers. If the version is unknown, no other process's filter counts. */
    private static String phoneLibraryVersion() {
        Properties properties = new Properties();
        try (InputStream file = PhoneNumberUtil.class.getResourceAsStream(
                "/META-INF/maven/com.googlecode.libphonenumber/libphonenumber/pom.properties")) {
            if (file != null) {
                properties.load(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return properties.getProperty("version", UUID.randomUUID().toString());
    }
}
