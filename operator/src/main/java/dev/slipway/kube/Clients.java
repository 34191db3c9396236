package dev.slipway.kube;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Builds API clients with the settings that the controllers rely on. */
public final class Clients {
    private Clients() {}

    public static KubernetesClient create(Config base, ServerClock clock) {
        // The client's own retries would sleep through a disruption budget's Retry-After on a reconciler's thread.
        Config config = new ConfigBuilder(base)
                .withRequestRetryBackoffLimit(0)
                .withRequestTimeout(15_000)
                // Over HTTP/2 a timeout ends only its stream, so one silent connection would fail every later request.
                .withHttp2Disable(true)
                .withUserAgent("slipway")
                .build();

        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(serialization())
                .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("clock", clock))
                .build();
    }

    static KubernetesSerialization serialization() {
        ObjectMapper mapper = new ObjectMapper()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .registerModule(Unreadable.module())
                .addMixIn(ObjectMeta.class, WithoutBulk.class)
                .addMixIn(NodeStatus.class, WithoutBulk.class);
        return new KubernetesSerialization(mapper, false);
    }

    /** These are most of an object's size, and nothing here reads them. */
    @JsonIgnoreProperties({"managedFields", "images"})
    private interface WithoutBulk {}
}
