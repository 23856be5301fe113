package io.dredge.tables.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.erasure.StoredFilters;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.parquet.column.values.bloomfilter.XxHash;

/**
 * The keyed functions of one table's filters. A value's keyed hash is its XXH64, encrypted with AES. That is as hard to
 * compute without the key as an HMAC is, and thousands of values share one call of the cipher. Safe for many threads.
 */
final class FilterCrypto {
    private static final XxHash HASH = new XxHash();
    private static final int BLOCK_BYTES = 16;
    private static final int BLOCKS_AT_ONCE = 256;

    private final SecretKeySpec hashKey;
    private final SecretKeySpec macKey;

    FilterCrypto(StoredFilters stored) {
        hashKey = new SecretKeySpec(stored.key("hash"), "AES");
        macKey = new SecretKeySpec(stored.key("mac"), "HmacSHA256");
    }

    /** The first step of a keyed hash, which must never be stored. */
    static long plainHash(String type, String key) {
        return HASH.hashBytes(key.getBytes(UTF_8)) + type.hashCode();
    }

    /** Turns the first {@code count} plain hashes into keyed ones, in place. */
    @SuppressWarnings("InsecureCryptoUsage") // Each block is one input of a keyed function, and nothing is decrypted.
    void applyKey(long[] hashes, int count) {
        ByteBuffer plain = ByteBuffer.allocate(BLOCKS_AT_ONCE * BLOCK_BYTES);
        ByteBuffer keyed = ByteBuffer.allocate(plain.capacity());
        try {
            Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, hashKey);
            for (int start = 0; start < count; start += BLOCKS_AT_ONCE) {
                int blocks = Math.min(BLOCKS_AT_ONCE, count - start);
                for (int at = 0; at < blocks; at++) {
                    plain.putLong(at * BLOCK_BYTES, hashes[start + at]);
                }
                cipher.doFinal(plain.array(), 0, blocks * BLOCK_BYTES, keyed.array());
                for (int at = 0; at < blocks; at++) {
                    hashes[start + at] = keyed.getLong(at * BLOCK_BYTES);
                }
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** For one thread. */
    Mac newMac() {
        try {
            Mac mac = Mac.getInstance(macKey.getAlgorithm());
            mac.init(macKey);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
