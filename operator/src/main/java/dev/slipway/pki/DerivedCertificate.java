package dev.slipway.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509v1CertificateBuilder;
import org.bouncycastle.crypto.Signer;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.params.ECNamedDomainParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.signers.DSADigestSigner;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.HMacDSAKCalculator;
import org.bouncycastle.crypto.util.PrivateKeyInfoFactory;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.bc.BcECContentSignerBuilder;

/** A P-256 key and its self-signed certificate, which are the same bytes whenever they are derived from the same secret. */
@SuppressWarnings("JavaUtilDate") // Bouncy Castle's API.
public final class DerivedCertificate {
    private static final ECNamedDomainParameters CURVE = ECNamedDomainParameters.lookup(SECObjectIdentifiers.secp256r1);
    private static final X500Name SUBJECT = new X500Name("CN=slipway");
    private static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

    private DerivedCertificate() {}

    public static CertificateAuthority.Pair of(byte[] secret, String purpose) {
        BigInteger number = new BigInteger(1, Digests.hmacSha256(secret, ("certificate " + purpose).getBytes(UTF_8)))
                .mod(CURVE.getN().subtract(BigInteger.ONE))
                .add(BigInteger.ONE);
        var key = new ECPrivateKeyParameters(number, CURVE);
        var publicKey = new ECPublicKeyParameters(CURVE.getG().multiply(number), CURVE);
        try {
            var certificate = new X509v1CertificateBuilder(
                            SUBJECT,
                            BigInteger.ONE,
                            Date.from(Instant.EPOCH),
                            Date.from(NEVER),
                            SUBJECT,
                            SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(publicKey))
                    .build(new RepeatableSigner().build(key));
            return new CertificateAuthority.Pair(
                    Pem.write(certificate),
                    Pem.write(
                            "PRIVATE KEY",
                            PrivateKeyInfoFactory.createPrivateKeyInfo(key).getEncoded()));
        } catch (IOException | OperatorCreationException e) {
            throw new IllegalStateException("cannot sign with a P-256 key", e);
        }
    }

    /** Signs without randomness, as in RFC 6979. */
    private static final class RepeatableSigner extends BcECContentSignerBuilder {
        RepeatableSigner() {
            super(
                    new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256),
                    new AlgorithmIdentifier(NISTObjectIdentifiers.id_sha256));
        }

        @Override
        protected Signer createSigner(AlgorithmIdentifier signature, AlgorithmIdentifier digest) {
            return new DSADigestSigner(new ECDSASigner(new HMacDSAKCalculator(new SHA256Digest())), new SHA256Digest());
        }
    }
}
