package dev.slipway.cloud.gce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.api.services.compute.model.Disk;
import com.google.api.services.compute.model.InstancesSetLabelsRequest;
import com.google.api.services.compute.model.Operation;
import com.google.api.services.compute.model.ZoneSetLabelsRequest;
import dev.slipway.api.EndpointSpec;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudCalls;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.Connection;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.cloud.LoadBalancer;
import dev.slipway.cloud.RateLimits;
import dev.slipway.cloud.Site;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One region of one project. */
final class GceApi implements CloudApi {
    private static final long CONSOLE_BYTES = 64 * 1024;

    private final GceClient gce;
    private final GceReads reads;
    private final GceLaunches launches;
    private final Operations deletions;

    private GceApi(GceClient gce) {
        this.gce = gce;
        this.reads = new GceReads(gce);
        this.launches = new GceLaunches(gce, reads);
        this.deletions = new Operations(gce, GceAction.DELETE_INSTANCE);
    }

    /** @param endpoint the operator's own setting. A Secret may name another, for its own key alone. */
    static CloudApi connect(
            Connection connection,
            @Nullable CloudSecret secret,
            @Nullable URI endpoint,
            RateLimits limits,
            MeterRegistry meters) {
        String project = connection.scope().get(GceProvider.PROJECT);
        if (project == null) {
            throw new CloudException(
                    CloudException.Kind.CONFIGURATION, "NoProject", "the stored connection names no project", null);
        }
        return new GceApi(new GceClient(
                project,
                connection.region(),
                secret == null ? endpoint : secret.url("endpoint").orElse(endpoint),
                secret == null ? GceCredentials.ofOperator() : GceCredentials.of(secret),
                new CloudCalls(GceProvider.NAME, new GceErrors(), limits, meters)));
    }

    /** Every call names the project, so other credentials are refused: they never show another project's instances. */
    @Override
    public String account() {
        return gce.project();
    }

    @Override
    public Optional<Site> site() {
        return Optional.of(gce.site());
    }

    @Override
    public void checkLaunch(LaunchRequest sample) {
        GcePermissions.require(gce, requireNonNull(sample.spec().gce()));
    }

    @Override
    public ResolvedClass resolve(NodeClassSpec spec) {
        return new GceResolver(gce, spec).resolve();
    }

    @Override
    public List<ResolvedClass.InstanceType> instanceTypes(List<String> names) {
        return MachineTypes.find(gce, GceResolver.zonesOfRegion(gce), names);
    }

    @Override
    public Instance launch(LaunchRequest request) {
        return launches.launch(request);
    }

    @Override
    public List<Instance> list(String installation) {
        return reads.list(installation);
    }

    @Override
    public List<Instance> describe(Collection<String> instanceIds) {
        return reads.describe(instanceIds);
    }

    /** When the previous deletion has failed, this begins another and then reports that failure. */
    @Override
    public void terminate(String instanceId) {
        InstanceName name = InstanceName.require(instanceId);
        Optional<Operation> previous = previousDeletion(name);
        if (previous.isPresent() && !Operations.isDone(previous.get())) {
            return;
        }
        try {
            deletions.begin(name, api -> api.instances().delete(gce.project(), name.zone(), name.name()));
        } catch (CloudException e) {
            if (e.kind() == CloudException.Kind.NOT_FOUND) {
                deletions.forget(name);
                deleteRemnants(name);
                return;
            }
            if (!GceErrors.isNotReady(e)) {
                throw e;
            }
        }
        previous.flatMap(operation -> GceErrors.failure(GceAction.DELETE_INSTANCE, operation))
                .ifPresent(failure -> {
                    throw failure;
                });
    }

    /** Deleting again does no harm, so a poll that fails must not stand in its way. */
    private Optional<Operation> previousDeletion(InstanceName name) {
        try {
            return deletions.poll(name);
        } catch (CloudException e) {
            return Optional.empty();
        }
    }

    private void deleteRemnants(InstanceName name) {
        for (Disk disk : reads.disks(name.zone(), List.of(name.name()))) {
            if (GceInstances.remnant(gce.project(), disk).isPresent() && !"DELETING".equals(disk.getStatus())) {
                gce.find(GceAction.DELETE_DISK, api -> api.disks().delete(gce.project(), name.zone(), disk.getName()));
            }
        }
    }

    /** GCE has no gentle reboot: this is the reset button. */
    @Override
    public void reboot(String instanceId) {
        InstanceName name = InstanceName.require(instanceId);
        gce.call(GceAction.RESET_INSTANCE, api -> api.instances().reset(gce.project(), name.zone(), name.name()));
    }

    /** Types that come with local SSDs do not stop unless told what to do with those, and Slipway keeps nothing there. */
    @Override
    public void stop(String instanceId) {
        InstanceName name = InstanceName.require(instanceId);
        gce.call(
                GceAction.STOP_INSTANCE,
                api -> api.instances()
                        .stop(gce.project(), name.zone(), name.name())
                        .setDiscardLocalSsd(true));
    }

    /** GCE replaces all labels at once. The fingerprint makes it refuse when somebody else has changed one meanwhile. */
    @Override
    public void retag(String instanceId, Map<String, String> put, Set<String> remove) {
        InstanceName name = InstanceName.require(instanceId);
        var vm = gce.call(GceAction.GET_INSTANCE, reads.get(name));
        changed(vm.getLabels(), put, remove)
                .ifPresent(labels -> gce.finish(
                        GceAction.LABEL_INSTANCE,
                        name.zone(),
                        api -> api.instances()
                                .setLabels(
                                        gce.project(),
                                        name.zone(),
                                        name.name(),
                                        new InstancesSetLabelsRequest()
                                                .setLabels(labels)
                                                .setLabelFingerprint(vm.getLabelFingerprint()))));
        for (Disk disk : reads.disks(name.zone(), List.of(name.name()))) {
            changed(disk.getLabels(), put, remove)
                    .ifPresent(labels -> gce.finish(
                            GceAction.LABEL_DISK,
                            name.zone(),
                            api -> api.disks()
                                    .setLabels(
                                            gce.project(),
                                            name.zone(),
                                            disk.getName(),
                                            new ZoneSetLabelsRequest()
                                                    .setLabels(labels)
                                                    .setLabelFingerprint(disk.getLabelFingerprint()))));
        }
    }

    private static Optional<Map<String, String>> changed(
            @Nullable Map<String, String> labels, Map<String, String> put, Set<String> remove) {
        Map<String, String> before = new TreeMap<>(requireNonNullElse(labels, Map.<String, String>of()));
        Map<String, String> after = new TreeMap<>(before);
        after.keySet().removeAll(remove);
        after.putAll(put);
        return after.equals(before) ? Optional.empty() : Optional.of(after);
    }

    @Override
    public LoadBalancer loadBalancer(EndpointSpec endpoint) {
        return new InstanceGroups(gce, requireNonNull(endpoint.gce()));
    }

    @Override
    public String console(String instanceId) {
        InstanceName name = InstanceName.require(instanceId);
        try {
            return requireNonNullElse(
                    gce.call(
                                    GceAction.GET_SERIAL_PORT_OUTPUT,
                                    api -> api.instances()
                                            .getSerialPortOutput(gce.project(), name.zone(), name.name())
                                            .setStart(-CONSOLE_BYTES))
                            .getContents(),
                    "");
        } catch (CloudException e) {
            if (GceErrors.isNotReady(e)) {
                return "";
            }
            throw e;
        }
    }

    /** The connections are the JDK's, shared by every client. */
    @Override
    public void close() {}
}
