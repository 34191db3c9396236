package dev.slipway.cli.create;

import dev.slipway.api.InvalidInputException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of the commands that end with a cluster which runs its own operator. */
public final class HandoverFlags {
    @Option(
            names = "--kubeconfig-out",
            required = true,
            paramLabel = "FILE",
            description = "Where to write the administrator's kubeconfig.")
    private Path kubeconfig = Path.of("");

    @Option(
            names = "--image",
            defaultValue = "${env:SLIPWAY_IMAGE}",
            paramLabel = "IMAGE",
            description = "The operator's image, which the machines must be able to pull (default: SLIPWAY_IMAGE).")
    private @Nullable String image;

    public Path kubeconfig() {
        return kubeconfig;
    }

    /** @throws InvalidInputException if there is none, or no kubelet would accept it */
    public String image() {
        if (image == null || image.isBlank()) {
            throw new InvalidInputException(
                    "--image",
                    "is needed, because no image of the operator is published; build one as"
                            + " docs/getting-started/install.md shows, and name it here or in SLIPWAY_IMAGE");
        }
        String name = image.strip();
        if (!name.matches(
                "([-.\\w]+(:\\d+)?/)?[a-z0-9]([-._a-z0-9]|/[a-z0-9])*(:\\w[-.\\w]{0,127})?(@sha256:[0-9a-f]{64})?")) {
            throw new InvalidInputException(
                    "--image", "must be an image's name, such as registry.example/slipway:0.2.0");
        }
        return name;
    }
}
