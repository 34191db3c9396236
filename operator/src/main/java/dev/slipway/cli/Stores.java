package dev.slipway.cli;

import dev.slipway.api.BlobLocation;
import dev.slipway.api.S3Location;
import dev.slipway.api.StorageLocation;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.ObjectStore;
import dev.slipway.cloud.ObjectStores;
import dev.slipway.cloud.aws.S3Stores;
import dev.slipway.cloud.azure.BlobStores;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.sts.model.Credentials;

/** The object stores of this release. */
final class Stores implements ObjectStores {
    @Override
    public ObjectStore open(S3Location location, @Nullable Credentials credentials) {
        return new S3Stores().open(location, credentials);
    }

    @Override
    public ObjectStore open(BlobLocation location, @Nullable CloudSecret secret) {
        return BlobStores.open(location, secret, System.getenv());
    }

    static ObjectStore openAsUser(StorageLocation location) {
        return location instanceof BlobLocation blob
                ? BlobStores.openAsUser(blob, System.getenv())
                : S3Stores.openAsUser((S3Location) location);
    }
}
