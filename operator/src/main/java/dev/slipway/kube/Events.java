package dev.slipway.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;

/** Kubernetes events. They are a courtesy: one may be dropped, and recording one never fails. */
public interface Events {
    Events NONE = new Events() {
        @Override
        public void normal(HasMetadata object, String reason, String message) {}

        @Override
        public void warning(HasMetadata object, String reason, String message) {}
    };

    void normal(HasMetadata object, String reason, String message);

    void warning(HasMetadata object, String reason, String message);
}
