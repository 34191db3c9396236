package dev.slipway.lab.gce;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Optional;

/**
 * One call.
 *
 * @param location the zone or region in its path, or {@code global}, or {@code aggregated}
 * @param name the resource's, or empty for a whole collection
 */
record GceRequest(
        String action, String project, String location, String name, Map<String, String> query, JsonNode body) {
    Optional<String> parameter(String key) {
        return Optional.ofNullable(query.get(key));
    }

    String zonePath() {
        return "projects/" + project + "/zones/" + location;
    }

    /** Of the resource that a zonal call names. */
    String path() {
        return zonePath() + "/" + collection() + "/" + name;
    }

    String collection() {
        return action.substring(0, action.indexOf('.'));
    }
}
