package dev.slipway.cli.offline;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterSpec;
import dev.slipway.api.ControlPlaneSpec;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.HostSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.cli.Providers;
import dev.slipway.cli.manifest.Diagnostic;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.manifest.ManifestReader;
import dev.slipway.cli.schema.CrdSchemas;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cloud.hosts.HostKeys;
import dev.slipway.cluster.controlplane.VirtualIp;
import dev.slipway.cluster.plan.ClusterValidation;
import dev.slipway.etcd.EtcdValidation;
import dev.slipway.kube.Json;
import dev.slipway.machineset.SetValidation;
import dev.slipway.node.NodeValidation;
import dev.slipway.nodeclass.ContentResolver;
import dev.slipway.nodeclass.NodeClassChecks;
import dev.slipway.nodeclass.RevisionResolver;
import io.fabric8.kubernetes.client.CustomResource;
import java.io.PrintWriter;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks manifests as the API server would, and then as the operator would. */
final class Validation {
    private static final int SHOWN = 200;

    private final List<Diagnostic> diagnostics;
    private final List<NodeClassOf> classes = new ArrayList<>();
    private final List<MachineOf> machines = new ArrayList<>();
    private final Map<Manifest, String> classOfVirtualIp = new LinkedHashMap<>();
    private final ConfigManifests objects;
    private final List<Manifest> kept;
    private final int total;
    private int checked;

    private final Clouds clouds = new Clouds(
            Providers.withDefaults(),
            "offline",
            InstantSource.system(),
            (name, threads) -> {
                throw new IllegalStateException("an offline command must not connect to a cloud");
            },
            name -> Optional.empty());

    record NodeClassOf(Manifest manifest, NodeClassSpec spec, CloudProvider provider) {}

    /** The spec is a Machine's, or that of a MachineSet's template. */
    record MachineOf(Manifest manifest, MachineSpec spec) {}

    Validation(ManifestReader manifests, CrdSchemas schemas) {
        this.diagnostics = new ArrayList<>(manifests.diagnostics());
        this.objects = new ConfigManifests(manifests.kept());
        this.kept = manifests.kept().stream()
                .filter(manifest -> covers(manifest, schemas))
                .toList();
        this.total = manifests.count();
        for (Manifest manifest : kept) {
            // Any other error in the object would most likely be about a mark too.
            if (diagnostics.addAll(UnfilledValues.in(manifest))) {
                continue;
            }
            List<Problem> problems =
                    ConfigManifests.covers(manifest) ? ConfigManifests.check(manifest) : check(manifest, schemas);
            problems.stream()
                    .map(manifest::error)
                    .sorted(Comparator.comparingInt(Diagnostic::line))
                    .forEach(diagnostics::add);
        }
        machines.forEach(this::checkAgainstItsClass);
        classOfVirtualIp.forEach((cluster, name) -> classOf(cluster, name)
                .flatMap(nodeClass -> VirtualIp.checkClass(nodeClass).stream())
                .map(cluster::error)
                .forEach(diagnostics::add));
    }

    static boolean covers(Manifest manifest, CrdSchemas schemas) {
        return schemas.covers(manifest.apiVersion(), manifest.kind()) || ConfigManifests.covers(manifest);
    }

    private void checkAgainstItsClass(MachineOf machine) {
        Manifest manifest = machine.manifest();
        String path = manifest.kind().equals("Machine") ? "spec" : "spec.template.spec";
        classOf(manifest, machine.spec().nodeClassName())
                .flatMap(nodeClass -> RevisionResolver.unsupported(machine.spec(), nodeClass, path).stream())
                .map(manifest::error)
                .forEach(diagnostics::add);
    }

    private Stream<NodeClassSpec> classOf(Manifest user, String name) {
        return classes.stream()
                .filter(found -> found.manifest().key().equals(user.key().sibling(name)))
                .map(NodeClassOf::spec);
    }

    List<Manifest> manifests() {
        return kept;
    }

    List<NodeClassOf> classes() {
        return classes;
    }

    List<MachineOf> machines() {
        return machines;
    }

    /** Prints the diagnostics, and returns whether there are objects and all of them are valid. */
    boolean report(PrintWriter err, FileFlags files) {
        diagnostics.stream()
                .sorted(Comparator.comparing(Diagnostic::isError).reversed())
                .limit(SHOWN)
                .forEach(err::println);
        if (diagnostics.size() > SHOWN) {
            err.println("There are more; only the first " + SHOWN + " are shown.");
        }
        boolean valid = diagnostics.stream().noneMatch(Diagnostic::isError);
        if (valid && total == 0) {
            err.println(Diagnostic.error(
                    files.toString(),
                    0,
                    "there are no objects; name a manifest, or add -R to read nested directories"));
        }
        return valid && total > 0;
    }

    String summary() {
        return checked
                + (checked == 1 ? " Slipway object is valid" : " Slipway objects are valid")
                + (total > checked ? "; skipped " + (total - checked) + " of other kinds" : "");
    }

    private List<Problem> check(Manifest manifest, CrdSchemas schemas) {
        checked++;
        ObjectNode object = manifest.json().deepCopy();
        List<Problem> refusals = schemas.admit(object);
        if (!refusals.isEmpty()) {
            return refusals;
        }
        try {
            return switch (manifest.kind()) {
                case "NodeClass" -> checkClass(manifest, object);
                case "Host" -> HostKeys.check(spec(object, HostSpec.class));
                case "Machine" -> checkMachine(manifest, spec(object, MachineSpec.class), "spec");
                case "MachineSet" -> checkSet(manifest, object);
                case "EtcdCluster" -> EtcdValidation.check(spec(object, EtcdClusterSpec.class));
                case "Cluster" -> checkCluster(manifest, spec(object, ClusterSpec.class));
                case "EtcdMember" -> {
                    EtcdValidation.requireMemberName(manifest.key().name());
                    yield List.of();
                }
                default -> List.of();
            };
        } catch (InvalidInputException e) {
            return e.problems();
        }
    }

    private List<Problem> checkClass(Manifest manifest, ObjectNode object) {
        QuotedKubeletSettings.in(object).map(manifest::warning).forEach(diagnostics::add);
        NodeClass nodeClass = fill(new NodeClass(), manifest, spec(object, NodeClassSpec.class));
        NodeClassSpec spec = new ContentResolver(objects.seenBy(object.path("spec"))).inline(nodeClass);
        clouds.provider(spec).ifPresent(provider -> classes.add(new NodeClassOf(manifest, spec, provider)));
        return NodeClassChecks.of(spec, clouds);
    }

    private List<Problem> checkCluster(Manifest manifest, ClusterSpec spec) {
        ControlPlaneSpec plane = spec.controlPlane();
        if (plane != null && plane.endpoint().virtualIP() != null) {
            classOfVirtualIp.put(manifest, plane.template().spec().nodeClassName());
        }
        return ClusterValidation.check(fill(new Cluster(), manifest, spec));
    }

    private List<Problem> checkMachine(Manifest manifest, MachineSpec spec, String path) {
        machines.add(new MachineOf(manifest, spec));
        return Stream.concat(
                        RevisionResolver.unsupported(spec, path).stream(), NodeValidation.check(spec, path).stream())
                .toList();
    }

    private List<Problem> checkSet(Manifest manifest, ObjectNode object) {
        MachineSet set = fill(new MachineSet(), manifest, spec(object, MachineSetSpec.class));
        return Stream.concat(
                        checkMachine(manifest, set.getSpec().template().spec(), "spec.template.spec").stream(),
                        SetValidation.check(set).stream())
                .distinct()
                .toList();
    }

    private static <S, R extends CustomResource<S, ?>> R fill(R resource, Manifest manifest, S spec) {
        resource.getMetadata().setNamespace(manifest.key().namespace());
        resource.getMetadata().setName(manifest.key().name());
        resource.setSpec(spec);
        return resource;
    }

    private static <T> T spec(ObjectNode object, Class<T> type) {
        return Json.read(object.path("spec").toString(), type)
                .orElseThrow(() -> new InvalidInputException(
                        "spec", "the operator could not read this; look for a number that is too large"));
    }
}
