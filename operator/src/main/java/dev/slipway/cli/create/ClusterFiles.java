package dev.slipway.cli.create;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterSpec;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.Problem;
import dev.slipway.cli.manifest.Diagnostic;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.plan.ManifestOverlay;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The valid manifests that a cluster is created from.
 *
 * @param known Slipway's objects, ConfigMaps and Secrets
 */
record ClusterFiles(List<Manifest> all, ManifestOverlay known, Cluster cluster) {
    static final Key ENVIRONMENT = new Key("slipway-system", "slipway-env");

    /** @throws InvalidInputException unless exactly one Cluster has a control plane */
    static ClusterFiles of(List<Manifest> all) {
        ManifestOverlay known = overlay(all, manifest -> isSlipways(manifest) || isConfig(manifest));
        List<Cluster> built = known.objects(Cluster.class).stream()
                .filter(cluster -> cluster.getSpec().buildsControlPlane())
                .toList();
        if (built.size() != 1) {
            throw new InvalidInputException(
                    "--filename",
                    built.isEmpty()
                            ? "the files have no Cluster with spec.controlPlane; add one, or -R to read nested"
                                    + " directories. slipway init writes a directory to start from"
                            : "the files have several Clusters with spec.controlPlane ("
                                    + built.stream().map(Names::of).collect(Collectors.joining(", "))
                                    + "); keep one, and apply the others to it afterwards");
        }
        return new ClusterFiles(all, known, built.get(0));
    }

    Key key() {
        return Key.of(cluster);
    }

    String endpoint() {
        return cluster.getSpec().controlPlaneOrThrow().endpoint().url();
    }

    List<ObjectNode> json() {
        return all.stream().map(Manifest::json).toList();
    }

    List<String> withSecrets() {
        return all.stream()
                .filter(manifest -> isConfig(manifest) && manifest.kind().equals("Secret"))
                .map(Manifest::file)
                .filter(file -> !file.equals("<stdin>"))
                .distinct()
                .toList();
    }

    /** Returns the namespaces that the operator is to act in. */
    Set<String> namespaces() {
        return all.stream()
                .filter(ClusterFiles::isSlipways)
                .map(manifest -> manifest.key().namespace())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Returns what it takes to build the control plane. No other machine is launched from this computer. */
    List<ObjectNode> forControlPlane() {
        Predicate<Manifest> needed = manifest -> switch (isSlipways(manifest) ? manifest.kind() : "") {
            case "NodeClass", "Host" -> true;
            case "Cluster" -> manifest.key().equals(key());
            default -> isConfig(manifest);
        };
        return overlay(all, needed.and(manifest -> manifest.key().namespace().equals(key().namespace())))
                .manifests();
    }

    /** Returns the ConfigMaps and Secrets that the operator's pods may need in order to start. */
    List<ObjectNode> forOperator() {
        return overlay(
                        all,
                        manifest ->
                                isConfig(manifest) && manifest.key().namespace().equals(ENVIRONMENT.namespace()))
                .manifests();
    }

    /** Finds what {@code validate} accepts, but would stop the command after it had launched machines. */
    List<Diagnostic> check() {
        List<Diagnostic> errors = new ArrayList<>();
        Set<List<Object>> seen = new HashSet<>();
        for (Manifest manifest : all) {
            if (manifest.apiVersion().startsWith("kustomize.config.k8s.io/")) {
                errors.add(manifest.error(new Problem(
                        "kind", "is not read here; run kubectl kustomize DIR | slipway create -f - instead")));
            } else if (manifest.key().name().isEmpty()) {
                errors.add(manifest.error(new Problem("metadata.name", "is needed; add it, or move this file away")));
            } else if (!seen.add(List.of(manifest.apiVersion(), manifest.kind(), manifest.key()))) {
                errors.add(manifest.error(new Problem("metadata.name", "is given twice; remove one of the two")));
            }
        }
        if (Names.isSet(cluster, Names.PAUSED)) {
            errors.add(at(cluster, new Problem("metadata.annotations", Names.PAUSED + " is set; remove it")));
        }
        List<ClusterSpec.ManifestSource> sources = cluster.getSpec().initialManifests();
        for (int index = 0; index < sources.size(); index++) {
            Key source = key().sibling(sources.get(index).configMapName());
            if (find("ConfigMap", source).isEmpty()) {
                String field = "spec.initialManifests[" + index + "]";
                errors.add(at(cluster, new Problem(field, "the files have no ConfigMap " + source + "; add it")));
            }
        }
        controlPlaneClass().ifPresent(nodeClass -> checkCredentials(nodeClass, errors));
        return errors;
    }

    private void checkCredentials(NodeClass machines, List<Diagnostic> errors) {
        Set<String> environment = new HashSet<>();
        find("Secret", ENVIRONMENT)
                .ifPresent(secret -> Stream.of("data", "stringData")
                        .forEach(block -> secret.json().path(block).fieldNames().forEachRemaining(environment::add)));
        var credentials = new OperatorCredentials(machines.getSpec(), environment);
        for (NodeClass nodeClass : known.objects(NodeClass.class)) {
            credentials.check(nodeClass.getSpec()).ifPresent(problem -> errors.add(at(nodeClass, problem)));
        }
        Optional.ofNullable(cluster.getSpec().etcdOrThrow().backup())
                .flatMap(backup -> credentials.check(backup, "spec.etcd.backup"))
                .ifPresent(problem -> errors.add(at(cluster, problem)));
        for (EtcdCluster etcd : known.objects(EtcdCluster.class)) {
            Optional.ofNullable(etcd.getSpec().backup())
                    .flatMap(backup -> credentials.check(backup, "spec.backup"))
                    .ifPresent(problem -> errors.add(at(etcd, problem)));
        }
    }

    Optional<NodeClass> controlPlaneClass() {
        Key name = key().sibling(cluster.getSpec()
                .controlPlaneOrThrow()
                .template()
                .spec()
                .nodeClassName());
        return known.objects(NodeClass.class).stream()
                .filter(nodeClass -> Key.of(nodeClass).equals(name))
                .findFirst();
    }

    private Diagnostic at(HasMetadata object, Problem problem) {
        return find(object.getKind(), Key.of(object)).orElseThrow().error(problem);
    }

    private Optional<Manifest> find(String kind, Key key) {
        return all.stream()
                .filter(manifest -> isSlipways(manifest) || isConfig(manifest))
                .filter(manifest ->
                        manifest.kind().equals(kind) && manifest.key().equals(key))
                .findFirst();
    }

    private static ManifestOverlay overlay(List<Manifest> all, Predicate<Manifest> wanted) {
        return ManifestOverlay.of(all.stream().filter(wanted).toList(), "default");
    }

    static boolean isSlipways(Manifest manifest) {
        return manifest.apiVersion().startsWith(Names.GROUP + "/");
    }

    static boolean isConfig(Manifest manifest) {
        return manifest.apiVersion().equals("v1")
                && List.of("ConfigMap", "Secret").contains(manifest.kind());
    }
}
