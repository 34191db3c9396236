package dev.slipway.kube.client;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequestStatus;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.URI;
import java.util.List;
import java.util.Set;

/** Builds API clients with the settings that the controllers rely on. */
public final class Clients {
    /** The API server allows more than Jackson does, and one unparsable object would fail the listing of its whole kind. */
    private static final StreamReadConstraints WHATEVER_IS_STORED = StreamReadConstraints.builder()
            .maxNestingDepth(Integer.MAX_VALUE)
            .maxNameLength(Integer.MAX_VALUE)
            .build();

    /** How many objects a listing asks for at once. A page is held whole, and several kinds are listed side by side. */
    public static final long PAGE = 150;

    private static final Set<String> THIS_COMPUTER = Set.of("localhost", "127.0.0.1", "[::1]", "0.0.0.0");

    private Clients() {}

    /** A jump host replaces the proxy settings of the kubeconfig and the environment, except for a cluster on this computer. */
    public static KubernetesClient create(Config base, ServerClock clock, Route route) {
        return create(
                route.proxyAddress()
                        .filter(proxy -> !THIS_COMPUTER.contains(
                                String.valueOf(URI.create(base.getMasterUrl()).getHost())))
                        .<Config>map(proxy -> new ConfigBuilder(base)
                                .withHttpsProxy("http://" + proxy.getHostString() + ":" + proxy.getPort())
                                .withNoProxy(new String[0])
                                .build())
                        .orElse(base),
                clock);
    }

    public static KubernetesClient create(Config base, ServerClock clock) {
        // The client's own retries would sleep through a disruption budget's Retry-After on a reconciler's thread.
        Config config = new ConfigBuilder(base)
                .withRequestRetryBackoffLimit(0)
                .withRequestTimeout(15_000)
                // Over HTTP/2 a timeout ends only its stream, so one silent connection would fail every later request.
                .withHttp2Disable(true)
                .withUserAgent("slipway")
                .build();

        EarlyRefusals refusals = new EarlyRefusals();
        KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(serialization())
                .withHttpClientBuilderConsumer(http ->
                        http.addOrReplaceInterceptor("clock", clock).addOrReplaceInterceptor("refusals", refusals))
                .build();
        refusals.setClient(client);
        return client;
    }

    static KubernetesSerialization serialization() {
        ObjectMapper mapper = new ObjectMapper(new JsonFactory().setStreamReadConstraints(WHATEVER_IS_STORED))
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .registerModule(LenientDeserializer.module())
                .registerModule(new SimpleModule("strings").addDeserializer(String.class, new SharedStrings()))
                .addMixIn(ObjectMeta.class, WithoutBulk.class)
                .addMixIn(NodeStatus.class, WithoutBulk.class)
                .addMixIn(CertificateSigningRequestStatus.class, WithoutCertificate.class);
        // Searching for kinds would load hundreds of classes.
        KubernetesSerialization serialization = new KubernetesSerialization(mapper, false);
        // Without this a watch would not understand that its version has expired, and would ask for it again for ever.
        serialization.registerKubernetesResource("v1", "Status", Status.class);
        // An event of an unknown kind is read twice.
        List.of(Node.class, CertificateSigningRequest.class, Machine.class)
                .forEach(serialization::registerKubernetesResource);
        // That first reading would also recurse through a NodeClass's free-form fields, before their depth is limited.
        serialization.registerKubernetesResource(NodeClass.class);
        return serialization;
    }

    /** These fields are most of an object's size, and Slipway never reads them. */
    @JsonIgnoreProperties({"managedFields", "images", "capacity", "daemonEndpoints", "runtimeHandlers", "features"})
    private interface WithoutBulk {}

    /** Slipway needs to know only whether a certificate has been issued, so the certificate is read as empty. */
    private interface WithoutCertificate {
        @JsonDeserialize(converter = Emptying.class)
        @SuppressWarnings("UnusedMethod") // Jackson reads its annotation.
        void setCertificate(String certificate);
    }

    private static final class Emptying extends StdConverter<String, String> {
        @Override
        public String convert(String text) {
            return "";
        }
    }
}
