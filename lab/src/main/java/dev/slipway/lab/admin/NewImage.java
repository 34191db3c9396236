package dev.slipway.lab.admin;

import dev.slipway.lab.core.Software;
import org.jspecify.annotations.Nullable;

/** An image to publish, and the SSM parameter to point at it, if any. */
public record NewImage(
        String name,
        String architecture,
        Software software,
        @Nullable String parameter) {}
