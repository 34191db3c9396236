package dev.slipway.cli.destroy;

import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Service;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names what a cluster's add-ons have made in its cloud. Only they can remove it, and they end with the cluster. */
final class ForeignResources {
    private ForeignResources() {}

    static Stream<String> describe(List<PersistentVolume> volumes, List<Service> services) {
        List<String> found = Stream.concat(
                        volumes.stream()
                                .filter(volume -> volume.getSpec().getHostPath() == null
                                        && volume.getSpec().getLocal() == null)
                                .map(ForeignResources::describe),
                        services.stream()
                                .filter(service ->
                                        "LoadBalancer".equals(service.getSpec().getType()))
                                .map(ForeignResources::describe))
                .toList();
        return found.isEmpty()
                ? Stream.of()
                : Stream.concat(
                        found.stream(),
                        Stream.of(
                                "Slipway does not own those, and they may go on costing money. To have the cluster remove"
                                        + " them, stop here, and delete their PersistentVolumeClaims and Services."));
    }

    private static String describe(PersistentVolume volume) {
        var claim = volume.getSpec().getClaimRef();
        var csi = volume.getSpec().getCsi();
        return "The storage of PersistentVolume " + Names.of(volume)
                + (claim == null ? "" : ", claimed by " + new Key(claim.getNamespace(), claim.getName()))
                + (csi == null ? "" : " (" + csi.getDriver() + " " + csi.getVolumeHandle() + ")") + ".";
    }

    private static String describe(Service service) {
        String addresses = Json.tree(service)
                .at("/status/loadBalancer/ingress")
                .valueStream()
                .map(ingress -> ingress.path(ingress.has("hostname") ? "hostname" : "ip")
                        .asText())
                .collect(Collectors.joining(", "));
        return "The load balancer of Service " + Key.of(service) + (addresses.isEmpty() ? "" : " (" + addresses + ")")
                + ".";
    }
}
