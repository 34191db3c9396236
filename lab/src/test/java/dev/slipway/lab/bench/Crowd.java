package dev.slipway.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.stream.IntStream;

/** Objects in the operator's namespace that are none of its business, and so should cost it nothing. */
final class Crowd {
    static final int PODS = 20_000;
    static final int SECRETS = 5_000;
    private static final int SECRET_BYTES = 64 * 1024;

    /** No scheduler of that name runs, so the pods stay pending and keep no other process busy. */
    private static final String POD = """
            {"metadata": {"name": "crowd-%d"},
             "spec": {"schedulerName": "nobody", "containers": [{"name": "main", "image": "lab.local/pause:1"}]}}""";

    private static final String SECRET = """
            {"metadata": {"name": "crowd-%d"}, "stringData": {"bulk": "%s"}}""";

    private Crowd() {}

    static void gather(KubernetesClient kube) {
        String bulk = "x".repeat(SECRET_BYTES);
        IntStream.range(0, PODS)
                .parallel()
                .forEach(index -> kube.raw("/api/v1/namespaces/default/pods", "POST", POD.formatted(index)));
        IntStream.range(0, SECRETS)
                .parallel()
                .forEach(
                        index -> kube.raw("/api/v1/namespaces/default/secrets", "POST", SECRET.formatted(index, bulk)));
        assertThat(kube.pods().withName("crowd-" + (PODS - 1)).get()).isNotNull();
        assertThat(kube.secrets().withName("crowd-" + (SECRETS - 1)).get()).isNotNull();
    }
}
