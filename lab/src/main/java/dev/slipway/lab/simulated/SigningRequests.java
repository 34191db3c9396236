package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringWriter;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.spec.ECGenParameterSpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.PKCS10CertificationRequestBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** The two CertificateSigningRequests of a kubelet, and the bare requests of a handoff's claim. */
final class SigningRequests {
    static final String PATH = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
    /** Three times as fast at P-256 as the provider in Java 17. */
    static final Provider CRYPTO = new BouncyCastleProvider();

    private SigningRequests() {}

    static KeyPair newKey() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", CRYPTO);
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        return generator.generateKeyPair();
    }

    static Map<String, Object> client(String nodeName, KeyPair key) throws IOException, GeneralSecurityException {
        return resource(request(nodeName, key), key, "kubernetes.io/kube-apiserver-client-kubelet", "client auth");
    }

    static Map<String, Object> serving(String nodeName, String address) throws IOException, GeneralSecurityException {
        KeyPair key = newKey();
        var names = new GeneralNames(new GeneralName[] {
            new GeneralName(GeneralName.dNSName, nodeName), new GeneralName(GeneralName.iPAddress, address)
        });
        var extensions = new Extensions(new Extension(Extension.subjectAlternativeName, false, names.getEncoded()));
        return resource(
                request(nodeName, key).addAttribute(PKCSObjectIdentifiers.pkcs_9_at_extensionRequest, extensions),
                key,
                "kubernetes.io/kubelet-serving",
                "server auth");
    }

    static byte[] forNewKey(String name) throws IOException, GeneralSecurityException {
        KeyPair key = newKey();
        return signed(new JcaPKCS10CertificationRequestBuilder(new X500Name("CN=" + name), key.getPublic()), key);
    }

    private static byte[] signed(PKCS10CertificationRequestBuilder request, KeyPair key)
            throws IOException, GeneralSecurityException {
        try {
            return request.build(new JcaContentSignerBuilder("SHA256withECDSA")
                            .setProvider(CRYPTO)
                            .build(key.getPrivate()))
                    .getEncoded();
        } catch (OperatorCreationException e) {
            throw new GeneralSecurityException(e);
        }
    }

    private static PKCS10CertificationRequestBuilder request(String nodeName, KeyPair key) {
        X500Name subject = new X500NameBuilder()
                .addRDN(BCStyle.O, "system:nodes")
                .addRDN(BCStyle.CN, new DERUTF8String("system:node:" + nodeName))
                .build();
        return new JcaPKCS10CertificationRequestBuilder(subject, key.getPublic());
    }

    private static Map<String, Object> resource(
            PKCS10CertificationRequestBuilder request, KeyPair key, String signer, String usage)
            throws IOException, GeneralSecurityException {
        var pem = new StringWriter();
        try (var writer = new PemWriter(pem)) {
            writer.writeObject(new PemObject("CERTIFICATE REQUEST", signed(request, key)));
        }
        return Map.of(
                "apiVersion",
                "certificates.k8s.io/v1",
                "kind",
                "CertificateSigningRequest",
                "metadata",
                Map.of("generateName", "csr-"),
                "spec",
                Map.of(
                        "request",
                                Base64.getEncoder()
                                        .encodeToString(pem.toString().getBytes(UTF_8)),
                        "signerName", signer,
                        "usages", List.of("digital signature", usage)));
    }
}
