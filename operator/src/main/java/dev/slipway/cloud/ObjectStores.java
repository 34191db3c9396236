package dev.slipway.cloud;

import dev.slipway.api.BlobLocation;
import dev.slipway.api.S3Location;
import org.jspecify.annotations.Nullable;

/** Opens the places that specs name. */
public interface ObjectStores {

    /** @param serverCa in PEM */
    record Credentials(
            String keyId,
            String secret,
            @Nullable String sessionToken,
            @Nullable String serverCa) {
        @Override
        public String toString() {
            return "Credentials[hidden]";
        }
    }

    /** @param credentials null for the operator's own, which are refused to a location that has an endpoint */
    ObjectStore open(S3Location location, @Nullable Credentials credentials);

    /** @param secret null for the operator's own identity */
    ObjectStore open(BlobLocation location, @Nullable CloudSecret secret);
}
