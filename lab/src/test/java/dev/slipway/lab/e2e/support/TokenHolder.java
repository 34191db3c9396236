package dev.slipway.lab.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectRulesReviewBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Calls the lab's API server with the handoff token in a machine's cloud-config. */
public final class TokenHolder {
    private final KubernetesClient client;

    private TokenHolder(KubernetesClient client) {
        this.client = client;
    }

    public static TokenHolder of(Lab lab, TestMachine machine) {
        Matcher token = Pattern.compile("HANDOFF_TOKEN=(\\w{6}\\.\\w{16})")
                .matcher(machine.onlyInstance().userData());
        assertThat(token.find()).as("the user data has a handoff token").isTrue();
        Config config = Config.empty();
        config.setMasterUrl(lab.kube().getConfiguration().getMasterUrl());
        config.setCaCertData(lab.kube().getConfiguration().getCaCertData());
        config.setOauthToken(token.group(1));
        // Over HTTP/2 the API server follows a 401 with a GOAWAY, which can overtake it.
        config.setHttp2Disable(true);
        KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build();
        lab.afterwards(client::close);
        return new TokenHolder(client);
    }

    /** The HTTP status. */
    public int getSecret(String name) {
        return status(
                () -> client.secrets().inNamespace("default").withName(name).get());
    }

    /** The HTTP status. The client's own patch would read the Lease first. */
    public int patchLease(String name, String mergePatch) {
        var http = client.getHttpClient();
        var request = http.newHttpRequestBuilder()
                .uri(client.getMasterUrl() + "apis/coordination.k8s.io/v1/namespaces/default/leases/" + name)
                .patch("application/merge-patch+json", mergePatch)
                .build();
        return http.sendAsync(request, String.class).join().code();
    }

    /** All that the token may do to resources, each as {@code VERB RESOURCE [NAMES]}. */
    public List<String> rules() {
        var review = new SelfSubjectRulesReviewBuilder()
                .withNewSpec()
                .withNamespace("default")
                .endSpec()
                .build();
        return client
                .authorization()
                .v1()
                .selfSubjectRulesReview()
                .create(review)
                .getStatus()
                .getResourceRules()
                .stream()
                .map(rule -> String.join(",", rule.getVerbs()) + " " + String.join(",", rule.getResources()) + " "
                        + rule.getResourceNames())
                .toList();
    }

    private static int status(Supplier<Object> read) {
        try {
            return read.get() == null ? 404 : 200;
        } catch (KubernetesClientException e) {
            return e.getCode();
        }
    }
}
