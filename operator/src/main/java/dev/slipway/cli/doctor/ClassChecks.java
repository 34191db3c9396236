package dev.slipway.cli.doctor;

import dev.slipway.api.CapacityType;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.cloud.connection.CloudConnection;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.cloud.doctor.CloudInspector;
import dev.slipway.cloud.doctor.Route;
import dev.slipway.kube.Json;
import dev.slipway.nodeclass.ContentResolver;
import java.util.List;
import java.util.Optional;

/**
 * Checks a NodeClass against its cloud.
 *
 * @param launchesHere whether this process will launch machines itself, so that its own credentials are the ones to check
 */
record ClassChecks(Sources sources, Clouds clouds, Report report, boolean launchesHere) {
    /** Returns empty if the class is too broken for the checks of its machines, or has no cloud to check them in. */
    Optional<InspectedClass> check(Key key, List<MachineGroup> users) {
        String name = "NodeClass/" + key.name();
        Optional<InspectedClass> inspected = resolve(name, key, users);
        inspected.ifPresent(found -> {
            CloudInspector inspector = found.inspector();
            String grant = found.grantReads();
            report.attempt(name, "permissions", grant, inspector::permissions);
            if (!report.hasFailed(name, "permissions")) {
                report.attempt(name, "launch", grant, () -> launch(found));
            }
            report.attempt(
                    name,
                    "image",
                    grant,
                    () -> List.of(ImageCheck.of(found.spec(), found.resolved().image(), inspector.imageDescription())));
            report.attempt(
                    name,
                    "route",
                    grant,
                    () -> inspector.routes().stream()
                            .map(route -> route(found, route))
                            .toList());
            report.attempt(name, "account", grant, inspector::others);
            if (launchesHere && users.stream().anyMatch(group -> group.role() == MachineSpec.Role.CONTROL_PLANE)) {
                report.attempt(name, "console", grant, inspector::console);
            }
        });
        return inspected;
    }

    private Optional<InspectedClass> resolve(String name, Key key, List<MachineGroup> users) {
        try {
            NodeClass nodeClass = sources.find(NodeClass.class, key).orElse(null);
            if (nodeClass == null) {
                report.add(
                        name,
                        Check.failed(
                                "class",
                                "there is no NodeClass " + key,
                                "add it to the files, or correct nodeClassName"));
                return Optional.empty();
            }
            report.attempt(name, "content", null, () -> content(nodeClass));
            return resolve(name, nodeClass, users);
        } catch (InvalidInputException e) {
            Report.failures("class", e).forEach(check -> report.add(name, check));
        } catch (CloudException e) {
            report.add(name, refused(e));
        } catch (RuntimeException e) {
            report.add(
                    name,
                    Check.failed("class", ExceptionMessages.describe(e), "check the kubeconfig and the credentials"));
        }
        report.add(name, Check.notChecked("account", "the other checks need a class that resolves", null));
        return Optional.empty();
    }

    private Optional<InspectedClass> resolve(String name, NodeClass nodeClass, List<MachineGroup> users) {
        NodeClassSpec spec = nodeClass.getSpec();
        ConnectionConfig config =
                clouds.connectionConfig(Key.of(nodeClass).namespace(), spec).orElseThrow();
        CloudConnection connection = clouds.connectionFor(config);
        CloudApi api = connection.api();
        if (spec.hosts() != null) {
            CloudSecret secret = CloudSecret.of(
                    config.secret().flatMap(sources.credentials()::secret).orElseThrow());
            new ServerChecks(sources, report, clouds.installation()).check(nodeClass, secret, users);
            return Optional.empty();
        }
        report.add(name, credentials(config, api.account()));
        ResolvedClass resolved = connection.lookUp(spec);
        report.add(
                name,
                Check.passed(
                        "class",
                        "found the image " + resolved.image().id() + ", and the instance types in "
                                + String.join(", ", resolved.zones())));
        Optional<CloudInspector> inspector = LaunchRequest.sample(
                        clouds.installation(), withSpotOf(users, spec), resolved)
                .flatMap(api::inspector);
        if (inspector.isEmpty()) {
            report.add(
                    name, Check.notChecked("account", "the provider " + config.cloud() + " has no other checks", null));
        }
        return inspector.map(found -> new InspectedClass(nodeClass, resolved, config, api, found));
    }

    /** A pool can ask for spot instances although its class does not, and they need more of the account. */
    private static NodeClassSpec withSpotOf(List<MachineGroup> users, NodeClassSpec spec) {
        return users.stream()
                .map(group -> group.capacityType(spec))
                .filter(market -> market != CapacityType.ON_DEMAND)
                .findFirst()
                .map(market ->
                        Json.edit(spec, NodeClassSpec.class, tree -> tree.set("capacityType", Json.tree(market))))
                .orElse(spec);
    }

    private List<Check> content(NodeClass nodeClass) {
        try {
            var unused = new ContentResolver(sources.configObjects()).inline(nodeClass);
            return List.of();
        } catch (InvalidInputException e) {
            return Report.failures("content", e);
        }
    }

    private Check credentials(ConnectionConfig config, String account) {
        if (launchesHere && config.secret().isEmpty()) {
            return Check.passed("credentials", "this process's own open the account " + account);
        }
        return config.secret()
                .map(secret -> Check.passed("credentials", "the Secret " + secret + " opens the account " + account))
                .orElseGet(
                        () -> Check.notChecked(
                                "credentials",
                                "the class names no Secret, so these checks use this process's credentials, which open the account "
                                        + account + ". They may not be the operator's",
                                "run this with the operator's credentials, or add --launch, which the operator itself carries out"));
    }

    /** This is the operator's own test of a class, so it adds a line only if it fails. */
    private List<Check> launch(InspectedClass found) {
        try {
            LaunchRequest.sample(clouds.installation(), found.spec(), found.resolved())
                    .ifPresent(found.api()::checkLaunch);
            return List.of();
        } catch (InvalidInputException e) {
            return Report.failures("launch", e);
        } catch (CloudException e) {
            return List.of(refused(e));
        }
    }

    private static Check refused(CloudException e) {
        return switch (e.kind()) {
            case CREDENTIALS ->
                Check.failed(
                        "credentials",
                        e.getMessage(),
                        "correct spec.credentials, or grant the operator's permissions from deploy/");
            case THROTTLED, UNKNOWN_OUTCOME ->
                Check.failed(
                        "cloud",
                        e.getMessage(),
                        "check that the cloud's API can be reached from here, and run this again");
            default -> Check.failed("class", e.getMessage(), "correct what the message names in the NodeClass");
        };
    }

    private static Check route(InspectedClass found, Route route) {
        String message = route.subnet() + " " + route.description();
        return route.result() == Check.Result.FAILED && found.hasProxyOrMirror()
                ? Check.notChecked(
                        "route",
                        message + ". That will do if the class's proxy or mirrors serve every download",
                        route.fix())
                : new Check("route", route.result(), message, route.fix());
    }
}
