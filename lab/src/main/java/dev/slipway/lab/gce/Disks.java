package dev.slipway.lab.gce;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.core.Cloud;
import dev.slipway.lab.core.Volume;
import dev.slipway.lab.fault.FaultKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The disks that were made with instances. One outlives its instance unless it has {@code autoDelete}. */
final class Disks {
    private final Cloud cloud;
    private final Map<Disk, Boolean> autoDelete = new ConcurrentHashMap<>();
    private final Set<Disk> deleted = ConcurrentHashMap.newKeySet();

    private record Disk(Vm vm, Volume volume) {
        Map<String, String> tags() {
            return vm.instance().partTags(volume.id(), volume::tags);
        }

        ObjectNode document() {
            ObjectNode node = Documents.resource("disk", vm.zonePath() + "/disks/" + volume.id())
                    .put("zone", Documents.LINKS + vm.zonePath())
                    .put("status", "READY")
                    .put("sizeGb", Integer.toString(volume.sizeGiB()))
                    .put("creationTimestamp", Documents.time(vm.instance().launchedAt()));
            if (vm.exists()) {
                node.putArray("users").add(Documents.LINKS + vm.path());
            }
            return LabelSet.write(tags(), node);
        }
    }

    Disks(Cloud cloud) {
        this.cloud = cloud;
    }

    private Stream<Disk> in(GceRequest request) {
        return Vm.in(cloud, request)
                .flatMap(vm -> vm.instance().launch().volumes().stream().map(volume -> new Disk(vm, volume)))
                .filter(disk -> disk.vm().exists()
                        || !(autoDelete.getOrDefault(disk, disk.volume().deleteOnTermination())
                                || deleted.contains(disk)));
    }

    private Disk named(GceRequest request) {
        return in(request)
                .filter(disk -> disk.volume().id().equals(request.name()))
                .findFirst()
                .orElseThrow(() -> GceError.notFound(request.path()));
    }

    /** A free disk of a name that an insert asks for is attached in place of a new one. */
    void takeOver(GceRequest request, List<Volume> wanted) {
        in(request)
                .filter(disk -> wanted.stream()
                        .anyMatch(volume -> volume.id().equals(disk.volume().id())))
                .toList()
                .forEach(this::remove);
    }

    ObjectNode list(GceRequest request) {
        return Listing.page(
                cloud,
                request,
                "disk",
                in(request)
                        .filter(disk -> !disk.vm().instance().suffers(FaultKind.LAG))
                        .map(Disk::document)
                        .filter(Listing.filter(request)));
    }

    ZoneOperations.Progress delete(GceRequest request) {
        remove(named(request));
        return ZoneOperations.Progress.DONE;
    }

    private void remove(Disk disk) {
        if (disk.vm().exists()) {
            throw new GceError(
                    400,
                    "resourceInUseByAnotherResource",
                    "The disk resource '" + disk.volume().id() + "' is already being used by '"
                            + disk.vm().path() + "'");
        }
        deleted.add(disk);
    }

    ZoneOperations.Progress setLabels(GceRequest request) {
        LabelSet.replace(named(request).tags(), request.body());
        return ZoneOperations.Progress.DONE;
    }

    ZoneOperations.Progress setAutoDelete(Vm vm, GceRequest request) {
        String device = request.parameter("deviceName").orElse("");
        Volume volume = vm.instance().launch().volumes().stream()
                .filter(each -> each.device().endsWith("/google-" + device))
                .findFirst()
                .orElseThrow(
                        () -> GceError.invalid("deviceName", device, "No attached disk found with that device name."));
        autoDelete.put(
                new Disk(vm, volume), request.parameter("autoDelete").orElse("").equals("true"));
        return ZoneOperations.Progress.DONE;
    }
}
