package dev.slipway.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Lookup;
import dev.slipway.kube.ApiErrors;
import dev.slipway.pki.Digests;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Marks what was orphaned on purpose, so that {@link Orphans} never deletes it. The mark is a tag, which goes wherever the
 * instance is adopted. Orphaning must work while the cloud does not, and then the mark is an empty Secret.
 */
public final class KeptMarks {
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final Surroundings world;
    private final InstanceCalls calls;

    KeptMarks(Surroundings world) {
        this.world = world;
        this.calls = new InstanceCalls(world);
    }

    /** @return false while the cloud's answer is worth waiting for */
    boolean mark(Machine machine, @Nullable Sighting sighting, Memory memory) {
        if (sighting == null) {
            if (machine.getSpec().providerID() != null || Names.annotation(machine, Names.LAUNCH) != null) {
                note(machine);
            }
            return true;
        }
        LaunchRecord launch = sighting.launch();
        boolean unsettled = launch.instance() == null && !launch.isRefused();
        if (unsettled || !sighting.others().isEmpty()) {
            note(machine);
            return true;
        }
        BackgroundCall.State<Boolean> call = memory.keeping().state();
        Optional<Instance> instance = sighting.lookup().present();
        if (launch.instance() == null
                || sighting.lookup() instanceof Lookup.Gone
                || call.result() != null
                || instance.filter(Instance::kept).isPresent()) {
            return true;
        }
        if (call.error() != null
                || !world.clock()
                        .instant()
                        .isBefore(DeletionPlanner.deletedAt(machine).plus(PATIENCE))) {
            note(machine);
            return true;
        }
        if (instance.isPresent() && !call.running()) {
            calls.tagAsKept(machine, launch, instance.get().id(), memory);
        }
        return false;
    }

    /** Asks the API server, and throws when it cannot say. */
    boolean isNoted(Key machine) {
        return world.objects().secret(noteOf(machine)).isPresent();
    }

    private void note(Machine machine) {
        Key name = noteOf(Key.of(machine));
        try {
            world.objects()
                    .create(new SecretBuilder()
                            .withNewMetadata()
                            .withNamespace(name.namespace())
                            .withName(name.name())
                            .addToAnnotations(
                                    Names.NODE_MACHINE, machine.getMetadata().getName())
                            .endMetadata()
                            .withType("slipway.dev/kept")
                            .build());
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRefusal(e)) {
                throw e;
            }
            world.events()
                    .warning(
                            machine,
                            "NotMarkedAsKept",
                            "tag its instance with " + Instance.KEPT_TAG
                                    + " yourself, or it may be deleted as an orphan: " + ApiErrors.describe(e));
        }
    }

    /** The Secret that exists if this Machine was orphaned and its instance could not be tagged. */
    public static Key noteOf(Key machine) {
        return machine.sibling(
                "slipway-kept-" + Digests.base36(Digests.sha256(machine.name().getBytes(UTF_8)), 16));
    }
}
