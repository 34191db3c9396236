package dev.slipway.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.PublicKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cms.CMSAlgorithm;
import org.bouncycastle.cms.CMSAuthEnvelopedDataGenerator;
import org.bouncycastle.cms.CMSException;
import org.bouncycastle.cms.CMSProcessableByteArray;
import org.bouncycastle.cms.jcajce.JceCMSContentEncryptorBuilder;
import org.bouncycastle.cms.jcajce.JceKeyAgreeRecipientInfoGenerator;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.OutputAEADEncryptor;

/** Encrypts to a P-256 key in a form that {@code openssl cms -decrypt} opens: ECDH and AES-256-GCM, as in RFC 5753 and 5083. */
public final class CmsEnvelope {
    private static final Provider CRYPTO = new BouncyCastleProvider();

    private final PublicKey recipient;

    private CmsEnvelope(PublicKey recipient) {
        this.recipient = recipient;
    }

    /** Returns empty unless the bytes are the SubjectPublicKeyInfo of a point on P-256. */
    public static Optional<CmsEnvelope> to(byte[] publicKey) {
        try {
            if (!SECObjectIdentifiers.secp256r1.equals(
                    SubjectPublicKeyInfo.getInstance(publicKey).getAlgorithm().getParameters())) {
                return Optional.empty();
            }
            return Optional.of(new CmsEnvelope(
                    KeyFactory.getInstance("EC", CRYPTO).generatePublic(new X509EncodedKeySpec(publicKey))));
        } catch (GeneralSecurityException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Returns the SHA-256 of the recipient's SubjectPublicKeyInfo, in hexadecimal. */
    public String fingerprint() {
        return Digests.sha256Hex(recipient.getEncoded());
    }

    public byte[] seal(byte[] content) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", CRYPTO);
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair ephemeral = generator.generateKeyPair();

            CMSAuthEnvelopedDataGenerator envelope = new CMSAuthEnvelopedDataGenerator();
            envelope.addRecipientInfoGenerator(new JceKeyAgreeRecipientInfoGenerator(
                            CMSAlgorithm.ECDH_SHA256KDF,
                            ephemeral.getPrivate(),
                            ephemeral.getPublic(),
                            CMSAlgorithm.AES256_WRAP)
                    .addRecipient(Digests.sha256(recipient.getEncoded()), recipient)
                    .setProvider(CRYPTO));
            var cipher = (OutputAEADEncryptor) new JceCMSContentEncryptorBuilder(CMSAlgorithm.AES256_GCM)
                    .setProvider(CRYPTO)
                    .build();
            return envelope.generate(new CMSProcessableByteArray(content), cipher)
                    .toASN1Structure()
                    .getEncoded(ASN1Encoding.DER);
        } catch (GeneralSecurityException | CMSException | IOException e) {
            throw new IllegalStateException("cannot encrypt to a key that was checked", e);
        }
    }
}
