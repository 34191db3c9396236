package dev.slipway.machine;

import dev.slipway.api.Exceptions;
import dev.slipway.kube.ApiErrors;
import io.fabric8.kubernetes.client.KubernetesClientException;

/** Words for a failed call that are fit for a status: stable, and free of request bodies. */
final class Failures {
    private Failures() {}

    static String describe(RuntimeException failure) {
        return failure instanceof KubernetesClientException refusal
                ? ApiErrors.describe(refusal)
                : Exceptions.describe(failure);
    }
}
