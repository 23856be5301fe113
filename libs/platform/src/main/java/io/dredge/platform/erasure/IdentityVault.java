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

    /** Seals the keyed hashes of identities, which are made one at a time: there may be a million. */
    public byte[] sealHashes(List<Named> identities) {
        UnaryOperator<String> keyedHash = keyedHash();
        return seal(identities, identity -> identity.toKeyed(keyedHash));
    }

    public byte[] seal(List<Named> identities) {
        return seal(identities, UnaryOperator.identity());
    }

    private byte[] seal(List<Named> identities, UnaryOperator<Identity> form) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(packed))) {
            out.writeInt(identities.size());
            for (Named named : identities) {
                Identity identity = form.apply(named.identity());
                out.writeInt(named.place());
                out.writeUTF(identity.type());
                out.writeUTF(identity.value());
                out.writeUTF(identity.format().name());
                out.writeBoolean(identity.keyed());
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
