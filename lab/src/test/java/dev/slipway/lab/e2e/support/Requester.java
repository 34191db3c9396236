package dev.slipway.lab.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequestBuilder;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequestCondition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.StringWriter;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;

/** Asks the lab's API server for kubelet certificates, each for a new key, with a join token or as a node. */
public final class Requester {
    private final Lab lab;
    private final KubernetesClient client;

    private Requester(Lab lab, Config config) {
        this.lab = lab;
        // Over HTTP/2 the API server follows a 401 with a GOAWAY, which can overtake it.
        config.setHttp2Disable(true);
        this.client = new KubernetesClientBuilder().withConfig(config).build();
        lab.afterwards(client::close);
    }

    public static Requester withToken(Lab lab, Secret token) {
        Config config = Config.empty();
        config.setMasterUrl(lab.kube().getConfiguration().getMasterUrl());
        config.setCaCertData(lab.kube().getConfiguration().getCaCertData());
        config.setOauthToken(TestMachine.text(token, "token-id") + "." + TestMachine.text(token, "token-secret"));
        return new Requester(lab, config);
    }

    public static Requester as(Lab lab, String user, String group) {
        Config config = RunningLab.adminConfig();
        config.setImpersonateUsername(user);
        config.setImpersonateGroups(group, "system:authenticated");
        return new Requester(lab, config);
    }

    public boolean isAuthenticated() {
        try {
            return client.raw("/api") != null;
        } catch (KubernetesClientException e) {
            if (e.getCode() != 401) {
                throw e;
            }
            return false;
        }
    }

    public CertificateSigningRequest askForClient(String node) {
        return submit(pem(node, null), "kubernetes.io/kube-apiserver-client-kubelet", "client auth");
    }

    public CertificateSigningRequest askForServing(String node, String address) {
        return submit(pem(node, address), "kubernetes.io/kubelet-serving", "server auth");
    }

    /** Approved, Denied or Pending. */
    public String decision(CertificateSigningRequest request) {
        return Stream.ofNullable(lab.kube().resource(request).get().getStatus())
                .flatMap(status -> status.getConditions().stream())
                .map(CertificateSigningRequestCondition::getType)
                .findFirst()
                .orElse("Pending");
    }

    public void awaitDecision(CertificateSigningRequest request, String expected) {
        Waits.eventually(() -> assertThat(decision(request)).isNotEqualTo("Pending"));
        assertThat(decision(request)).isEqualTo(expected);
    }

    private CertificateSigningRequest submit(String pem, String signer, String usage) {
        CertificateSigningRequest created = client.resource(new CertificateSigningRequestBuilder()
                        .withNewMetadata()
                        .withName(lab.name("request"))
                        .endMetadata()
                        .withNewSpec()
                        .withRequest(Base64.getEncoder().encodeToString(pem.getBytes(UTF_8)))
                        .withSignerName(signer)
                        .withUsages("digital signature", usage)
                        .endSpec()
                        .build())
                .create();
        lab.afterwards(() -> lab.kube().resource(created).delete());
        return created;
    }

    private static String pem(String node, String address) {
        StringWriter pem = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(pem)) {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            KeyPair key = generator.generateKeyPair();
            var request = new JcaPKCS10CertificationRequestBuilder(
                    new X500Name("O=system:nodes,CN=system:node:" + node), key.getPublic());
            if (address != null) {
                byte[] names = new GeneralNames(new GeneralName(GeneralName.iPAddress, address)).getEncoded();
                request.addAttribute(
                        PKCSObjectIdentifiers.pkcs_9_at_extensionRequest,
                        new Extensions(new Extension(Extension.subjectAlternativeName, false, names)));
            }
            writer.writeObject(request.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key.getPrivate())));
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
        return pem.toString();
    }
}
