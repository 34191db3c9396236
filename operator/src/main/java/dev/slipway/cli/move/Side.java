package dev.slipway.cli.move;

import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldLease;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One namespace of the source or the destination of a move.
 *
 * @param lease as it was when the command began
 */
record Side(KubernetesClient client, String namespace, Optional<HoldLease> lease) {
    static Side read(KubernetesClient client, String namespace) {
        return new Side(client, namespace, new Holds(client, namespace).read());
    }

    Holds holds() {
        return new Holds(client, namespace);
    }

    ApiObjects server() {
        return new ApiObjects(client);
    }

    ObjectTransfer transfer() {
        return new ObjectTransfer(client);
    }

    ObjectSet objects() {
        return ObjectSet.ofNamespace(server(), namespace);
    }

    String url() {
        return client.getMasterUrl().toString().replaceFirst("/$", "");
    }

    String uid() {
        return lease.map(HoldLease::uid).orElse("");
    }

    Optional<Hold> hold() {
        return lease.flatMap(HoldLease::hold);
    }

    Optional<String> installation() {
        return lease.flatMap(HoldLease::operator).map(HoldLease.Operator::installation);
    }

    /** Whether a move from or to this side placed that hold on the other, for this purpose. */
    boolean isPeerOf(@Nullable Hold hold, String purpose) {
        return hold != null && hold.isFor(purpose) && uid().equals(hold.peer());
    }
}
