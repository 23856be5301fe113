package io.dredge.api.opendsr;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.erasure.SigningKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/**
 * Signs answers and callbacks with the configured certificate's key, or until there is one, with a key of Dredge's own.
 */
@Component
class OpenDsrSigner {
    private final String domain;
    private final Supplier<Credentials> credentials;

    /** @param pem what controllers verify with */
    private record Credentials(PrivateKey key, String pem) {}

    OpenDsrSigner(OpenDsrProperties properties, SigningKeys keys) {
        domain = properties.domain();
        credentials = properties.certificate().isEmpty()
                ? SingletonSupplier.of(() -> own(keys.of("opendsr", "RSA")))
                : SingletonSupplier.of(configured(properties));
    }

    String certificate() {
        return credentials.get().pem();
    }

    String sign(byte[] content) {
        try {
            return Base64.getEncoder().encodeToString(sign(credentials.get().key(), content));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Under their present names, and those that OpenGDPR gave them. */
    Map<String, String> headersFor(byte[] body) {
        String signature = sign(body);
        return Map.of(
                "X-OpenDSR-Processor-Domain", domain,
                "X-OpenDSR-Signature", signature,
                "X-OpenGDPR-Processor-Domain", domain,
                "X-OpenGDPR-Signature", signature);
    }

    private static Credentials own(KeyPair pair) {
        return new Credentials(
                pair.getPrivate(), pem("PUBLIC KEY", pair.getPublic().getEncoded()));
    }

    private static Credentials configured(OpenDsrProperties properties) {
        try {
            List<X509Certificate> chain =
                    PemContent.load(Path.of(properties.certificate())).getCertificates();
            PrivateKey key = Objects.requireNonNull(
                    PemContent.load(Path.of(properties.privateKey())).getPrivateKey());
            Signature check = algorithmFor(key);
            check.initVerify(chain.get(0).getPublicKey());
            if (!check.verify(sign(key, new byte[0]))) {
                throw new GeneralSecurityException("the key is not the certificate's");
            }
            // Written anew, as the file may hold the private key too.
            StringBuilder text = new StringBuilder();
            for (X509Certificate certificate : chain) {
                text.append(pem("CERTIFICATE", certificate.getEncoded()));
            }
            return new Credentials(key, text.toString());
        } catch (IOException | GeneralSecurityException | IllegalStateException e) {
            throw new DredgeException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "Cannot use dredge.opendsr.certificate and dredge.opendsr.private-key: " + e.getMessage(),
                    e);
        }
    }

    private static byte[] sign(PrivateKey key, byte[] content) throws GeneralSecurityException {
        Signature signature = algorithmFor(key);
        signature.initSign(key);
        signature.update(content);
        return signature.sign();
    }

    private static Signature algorithmFor(PrivateKey key) throws GeneralSecurityException {
        return Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    }

    private static String pem(String label, byte[] encoded) {
        String lines = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(encoded);
        return "-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n";
    }
}
