package dev.slipway.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;

/** Kubernetes events. They are a courtesy: one may be dropped, and recording one never fails. */
public interface Events {
    void normal(HasMetadata object, String reason, String message);

    void warning(HasMetadata object, String reason, String message);
}
