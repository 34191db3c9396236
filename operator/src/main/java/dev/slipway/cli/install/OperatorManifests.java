package dev.slipway.cli.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.io.Resources;
import dev.slipway.api.Names;
import dev.slipway.pki.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code helm install slipway --namespace slipway-system --set selfManaged=true} would make. The objects are marked as
 * that release's, so that Helm can take them over.
 *
 * @param extraArgs more flags for {@code slipway run}
 */
public record OperatorManifests(String installation, List<String> namespaces, String image, List<String> extraArgs) {
    public static final String NAMESPACE = "slipway-system";

    /** The name of the DaemonSet, and of the Helm release. */
    public static final String NAME = "slipway";

    /** This optional Secret in {@link #NAMESPACE} holds the operator's environment variables. */
    public static final String ENV_SECRET = "slipway-env";

    /** On the pods, this changes with any setting, and with {@link #ENV_SECRET}, which a container reads only when it starts. */
    static final String SETTINGS = "slipway.dev/settings-digest";

    private static final List<String> PLURALS = List.of(
            "clusters",
            "etcdclusters",
            "etcdmembers",
            "etcdrestores",
            "hosts",
            "machines",
            "machinesets",
            "nodeclasses");

    public OperatorManifests {
        namespaces = namespaces.stream().distinct().sorted().toList();
        extraArgs = List.copyOf(extraArgs);
    }

    public static List<ObjectNode> crds() {
        return PLURALS.stream()
                .map(plural -> Resources.getResource("META-INF/fabric8/" + plural + "." + Names.GROUP + "-v1.yml"))
                .flatMap(file -> read(file).stream())
                .map(OperatorManifests::protect)
                .toList();
    }

    /** The operator's namespace admits pods on the host network. */
    public List<ObjectNode> namespaceObjects() {
        ObjectNode own = namespace(NAMESPACE);
        own.withObject("/metadata/labels").put("pod-security.kubernetes.io/enforce", "privileged");
        return Stream.concat(
                        Stream.of(own),
                        namespaces.stream()
                                .filter(name -> !name.equals(NAMESPACE))
                                .map(OperatorManifests::namespace))
                .toList();
    }

    /**
     * Returns the roles, the admission policies and, last, the DaemonSet.
     *
     * @param envVersion the resource version of {@link #ENV_SECRET}, if that exists
     */
    public List<ObjectNode> objects(Collection<String> pullSecrets, @Nullable String envVersion) {
        List<ObjectNode> objects = new ArrayList<>();
        for (ObjectNode object : read(Resources.getResource(OperatorManifests.class, "operator.yaml"))) {
            object.withObject("/metadata/labels").put("app.kubernetes.io/managed-by", "Helm");
            object.withObject("/metadata/annotations")
                    .put("meta.helm.sh/release-name", NAME)
                    .put("meta.helm.sh/release-namespace", NAMESPACE);
            if (object.path("kind").asText().equals("DaemonSet")) {
                fillIn(object.withObject("/spec/template"), pullSecrets, envVersion);
            }
            if (object.at("/metadata/namespace").asText().equals("default")) {
                namespaces.forEach(name -> objects.add(copyInto(name, object)));
            } else {
                objects.add(object);
            }
        }
        return objects;
    }

    private void fillIn(ObjectNode pod, Collection<String> pullSecrets, @Nullable String envVersion) {
        ObjectNode container = pod.withObject("/spec/containers/0").put("image", image);
        ArrayNode args = container.withArrayProperty("args");
        // The kubelet expands $(NAME) in an argument, and reads $$ as $.
        extraArgs.forEach(arg -> args.add(arg.replace("$", "$$")));
        for (JsonNode variable : container.path("env")) {
            switch (variable.path("name").asText()) {
                case "INSTALLATION" -> ((ObjectNode) variable).put("value", installation);
                case "NAMESPACES" -> ((ObjectNode) variable).put("value", String.join(",", namespaces));
                default -> {}
            }
        }
        pullSecrets.forEach(
                name -> pod.withArray("/spec/imagePullSecrets").addObject().put("name", name));
        String digest = Digests.sha256Hex((pod + " " + envVersion).getBytes(UTF_8));
        pod.withObject("/metadata/annotations").put(SETTINGS, digest);
    }

    private static ObjectNode copyInto(String namespace, ObjectNode object) {
        ObjectNode copy = object.deepCopy();
        copy.withObject("/metadata").put("namespace", namespace);
        return copy;
    }

    private static ObjectNode namespace(String name) {
        ObjectNode object =
                new YAMLMapper().createObjectNode().put("apiVersion", "v1").put("kind", "Namespace");
        object.putObject("metadata").put("name", name);
        return protect(object);
    }

    /** An admission policy refuses to delete a namespace, a CRD or a Secret that has this label. */
    static ObjectNode protect(ObjectNode object) {
        object.withObject("/metadata/labels").put("slipway.dev/home", "true");
        return object;
    }

    private static List<ObjectNode> read(URL file) {
        try (InputStream text = file.openStream()) {
            return new YAMLMapper()
                    .readerFor(ObjectNode.class)
                    .<ObjectNode>readValues(text)
                    .readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
