package dev.slipway.lab.gce;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.core.Balancer;
import dev.slipway.lab.core.Cloud;
import dev.slipway.lab.gce.ZoneOperations.Progress;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The methods of {@code instanceGroups}. Each balancer has an unmanaged group of its own name in every zone. */
record InstanceGroups(Cloud cloud, Vms vms) {
    private static final Pattern INSTANCE = Pattern.compile(
            "(?:" + Pattern.quote(Documents.LINKS) + ")?(projects/[^/]+/zones/[^/]+)/instances/([^/]+)");

    ObjectNode list(GceRequest request) {
        boolean all = !request.body().path("instanceState").asText().equals("RUNNING");
        ObjectNode page = Documents.object().put("kind", "compute#instanceGroupsListInstances");
        named(request).targets().stream()
                .map(target -> new Vm(target.instance()))
                .filter(vm -> vm.zonePath().equals(request.zonePath()))
                .map(Vm::document)
                .filter(vm -> all || vm.path("status").asText().equals("RUNNING"))
                .forEach(vm -> page.withArrayProperty("items")
                        .addObject()
                        .put("instance", vm.path("selfLink").asText())
                        .put("status", vm.path("status").asText()));
        return page;
    }

    Progress add(GceRequest request) {
        Balancer group = named(request);
        List<Balancer.Target> targets = targets(request);
        for (Balancer.Target target : targets) {
            String path = new Vm(target.instance()).path();
            if (group.has(target)) {
                throw new GceError(
                        400,
                        "memberAlreadyExists",
                        "Resource '" + path + "' is already a member of '" + request.path() + "'.");
            }
            if (cloud.balancers(GceCatalog.CLOUD).stream().anyMatch(other -> other.has(target))) {
                return Progress.failed(new GceError(
                        400,
                        "INSTANCE_IN_MULTIPLE_LOAD_BALANCED_IGS",
                        "Validation failed for instance '" + path
                                + "': instance may belong to at most one load-balanced instance group."));
            }
        }
        targets.forEach(group::add);
        return Progress.DONE;
    }

    Progress remove(GceRequest request) {
        Balancer group = named(request);
        List<Balancer.Target> targets = targets(request);
        for (Balancer.Target target : targets) {
            if (!group.has(target)) {
                throw new GceError(
                        400,
                        "memberNotFound",
                        "Resource '" + new Vm(target.instance()).path() + "' is not a member of '" + request.path()
                                + "'.");
            }
        }
        targets.forEach(group::remove);
        return Progress.DONE;
    }

    private Balancer named(GceRequest request) {
        return cloud.balancers(GceCatalog.CLOUD).stream()
                .filter(group -> request.project().equals(GceCatalog.PROJECT)
                        && group.name().equals(request.name()))
                .findFirst()
                .orElseThrow(() -> GceError.notFound(request.path()));
    }

    private List<Balancer.Target> targets(GceRequest request) {
        JsonNode instances = request.body().path("instances");
        if (instances.isEmpty()) {
            throw new GceError(400, "required", "Required field 'resource.instances' not specified");
        }
        return instances
                .valueStream()
                .map(item -> target(request, item.path("instance").asText()))
                .toList();
    }

    private Balancer.Target target(GceRequest request, String link) {
        Matcher parts = INSTANCE.matcher(link);
        if (!parts.matches() || !parts.group(1).equals(request.zonePath())) {
            throw GceError.invalid("resource.instances[0].instance", link, "Must be an instance in the group's zone.");
        }
        Vm vm = vms.find(request, parts.group(2)).orElseThrow(() -> GceError.notFound(link));
        return new Balancer.Target(vm.instance(), Balancer.PORT);
    }
}
