package io.dredge.platform.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.IdentityFormat;
import io.dredge.platform.security.Secrets;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The only forms in which identities are stored: encrypted while a request is open, and as keyed hashes after it. */
@Component
public class IdentityVault {
    private static final int HASH_BYTES = 16;

    private final Secrets secrets;

    public IdentityVault(Secrets secrets) {
        this.secrets = secrets;
    }

    /** Safe for many threads. */
    public UnaryOperator<String> keyedHash() {
        ThreadLocal<Mac> macs = ThreadLocal.withInitial(() -> secrets.keyedHash("identity"));
        return value -> HexFormat.of().formatHex(macs.get().doFinal(value.getBytes(UTF_8)), 0, HASH_BYTES);
    }

    /** A plain identifier's SHA-256 is hashed too, so that it is recognised in a column of digests. */
    public List<Named> hashes(List<Named> identities) {
        UnaryOperator<String> keyedHash = keyedHash();
        List<Named> hashes = new ArrayList<>();
        for (Named named : identities) {
            Identity identity = named.identity();
            hashes.add(new Named(named.place(), identity.toKeyed(keyedHash)));
            if (identity.format() == IdentityFormat.RAW && !identity.keyed()) {
                String digest = keyedHash.apply(IdentityFormat.SHA256.apply(identity.value()));
                hashes.add(new Named(named.place(), new Identity(identity.type(), digest, IdentityFormat.SHA256, true)));
            }
        }
        return hashes;
    }

    public byte[] seal(List<Named> identities) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(packed))) {
            out.writeInt(identities.size());
            for (Named named : identities) {
                out.writeInt(named.place());
                out.writeUTF(named.identity().type());
                out.writeUTF(named.identity().value());
                out.writeUTF(named.identity().format().name());
                out.writeBoolean(named.identity().keyed());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return secrets.seal(packed.toByteArray());
    }

    public List<Named> open(byte @Nullable [] sealed) {
        List<Named> identities = new ArrayList<>();
        if (sealed != null) {
            try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(secrets.open(sealed)))) {
                for (int left = in.readInt(); left > 0; left--) {
                    identities.add(new Named(
                            in.readInt(),
                            new Identity(
                                    in.readUTF().intern(),
                                    in.readUTF(),
                                    IdentityFormat.valueOf(in.readUTF()),
                                    in.readBoolean())));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return identities;
    }
}
