package dev.slipway.lab.core;

import java.util.Map;

/** A disk made with an instance. */
public record Volume(
        String id,
        String device,
        boolean root,
        int sizeGiB,
        String type,
        boolean encrypted,
        boolean deleteOnTermination,
        Map<String, String> tags) {}
