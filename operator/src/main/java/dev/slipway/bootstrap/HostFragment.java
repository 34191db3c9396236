package dev.slipway.bootstrap;

import dev.slipway.bootstrap.Step.Stage;

/** What a machine of any role needs: its packages, its identity in the cloud, and its name. */
final class HostFragment {
    private HostFragment() {}

    static Fragment of(NodeInputs inputs) {
        Fragment.Builder host = Fragment.of(Fragment.BUILT_IN)
                .setting("ARCH", inputs.architecture())
                .setting("METADATA_URL", inputs.guest().metadataUrl())
                .file(new NodeFile(
                        "/opt/slipway/identity.sh",
                        NodeFile.PUBLIC,
                        Resources.strip(inputs.guest().identityScript())))
                .step(Step.shipped(Stage.HOST, "packages"))
                .step(Step.shipped(Stage.HOST, "identity"))
                .step(Step.shipped(Stage.HOST, "hostname"))
                .claim("/etc/hostname");
        if (inputs.nodeName() != null) {
            host.setting("NODE_NAME", inputs.nodeName());
        }
        if (inputs.spec().files().stream().noneMatch(file -> file.path().equals("/etc/hosts"))) {
            host.step(Step.shipped(Stage.HOST, "hosts"));
        }
        return host.build();
    }
}
