package dev.slipway.lab.e2e.incus;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.NodeClass;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.OperatorProcess;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.Yaml;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.TlsContexts;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** The lab's Incus, as its restricted client sees it. The test fails if it leaves an instance or a volume of its classes. */
public final class TestIncus {
    private static final String MACHINE = "user.slipway.machine";
    private static final String TEST = "user.test";
    private static final ObjectMapper JSON = new ObjectMapper();

    private static HttpClient http;

    private final Lab lab;
    private final String test;

    /** Make it before the Machines, so that it looks for leftovers after they have gone. */
    TestIncus(Lab lab) {
        lab.assumeRealInstances();
        connect(lab);
        this.lab = lab;
        this.test = lab.name("test");
        lab.onFailure(this::consoles);
        lab.afterwards(this::assertNothingIsLeft);
    }

    private static synchronized void connect(Lab lab) {
        if (http == null) {
            addTo(lab);
            var client = new CertificateAuthority.Pair(file("credentials/tls.crt"), file("credentials/tls.key"));
            http = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .proxy(HttpClient.Builder.NO_PROXY)
                    .sslContext(TlsContexts.mutual(file("credentials/server.crt"), client))
                    .build();
        }
    }

    /** The class lab-incus does not stay unless the lab had it, because the CRDs of an earlier release would refuse it. */
    public static synchronized void addTo(Lab lab) {
        if (RunningLab.isBare()) {
            Dev.add("incus");
            return;
        }
        Resource<NodeClass> nodeClass = lab.kube().resources(NodeClass.class).withName("lab-incus");
        boolean hadIt = nodeClass.get() != null;
        Dev.add("incus");
        if (!hadIt) {
            nodeClass.delete();
        }
    }

    /** Reads a file in {@code .lab/incus}. */
    static String file(String path) {
        return RunningLab.read(RunningLab.ROOT.resolve(".lab/incus").resolve(path));
    }

    /** Creates a class like lab-incus, with these changes to its spec. */
    HasMetadata nodeClass(String changes) {
        return nodeClassIn("default", changes);
    }

    HasMetadata nodeClassIn(String namespace, String changes) {
        ObjectNode manifest = Yaml.parse(RunningLab.read(RunningLab.ROOT.resolve("lab/host/incus-nodeclass.yaml")));
        manifest.withObject("/metadata").put("namespace", namespace).put("name", lab.name("class"));
        manifest.withObject("/spec/tags").put("test", test);
        // Slipway gives out no more memory than the server has, and tests run side by side.
        manifest.withObject("/spec").putArray("instanceTypes").add("c2-m1");
        Yaml.overlay(manifest.withObject("/spec"), Yaml.parse(changes));
        return lab.create(manifest);
    }

    /** Returns the names of this test's instances. */
    List<String> instances() {
        return field(own("/instances"), "/name");
    }

    /** Returns the name of each instance's Machine. */
    List<String> machines() {
        return field(own("/instances"), "/config/" + MACHINE);
    }

    List<String> dataVolumes() {
        return field(own("/storage-pools/default/volumes/custom"), "/name");
    }

    HttpResponse<byte[]> send(String method, String pathAndQuery, byte[] body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(file("host-url").strip() + pathAndQuery))
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                .timeout(Duration.ofMinutes(2))
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()).join();
    }

    private List<JsonNode> own(String collection) {
        HttpResponse<byte[]> reply = send("GET", "/1.0" + collection + "?project=lab&recursion=1", new byte[0]);
        assertThat(reply.statusCode()).as("status of %s", collection).isEqualTo(200);
        try {
            return JSON.readTree(reply.body())
                    .path("metadata")
                    .valueStream()
                    .filter(each -> each.path("config").path(TEST).asText().equals(test))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> field(List<JsonNode> objects, String pointer) {
        return objects.stream().map(each -> each.at(pointer).asText()).toList();
    }

    private void assertNothingIsLeft() {
        assertThat(instances()).as("instances").isEmpty();
        assertThat(dataVolumes()).as("volumes").isEmpty();
    }

    private String consoles() {
        return instances().stream()
                .map(name -> name + ":\n" + OperatorProcess.tail(Dev.run("incus", "console", name, "--show-log")))
                .collect(Collectors.joining("\n", "the consoles on Incus\n", ""));
    }
}
