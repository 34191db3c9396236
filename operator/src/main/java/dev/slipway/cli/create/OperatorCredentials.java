package dev.slipway.cli.create;

import dev.slipway.api.AwsSpec;
import dev.slipway.api.AzureSpec;
import dev.slipway.api.BackupSpec;
import dev.slipway.api.BlobLocation;
import dev.slipway.api.GceSpec;
import dev.slipway.api.GcsLocation;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.api.S3Location;
import dev.slipway.api.StorageLocation;
import java.util.Optional;
import java.util.Set;

/**
 * The cloud identities that an operator will have on control-plane machines. This computer's own are never copied.
 *
 * @param machines the control plane's class
 * @param environment the keys of the Secret that the operator's pods take their environment from
 */
record OperatorCredentials(NodeClassSpec machines, Set<String> environment) {
    private static final String SECRET = "a Secret slipway-system/slipway-env";

    Optional<Problem> check(NodeClassSpec spec) {
        if (spec.credentials() != null && spec.credentials().secretName() != null) {
            return Optional.empty();
        }
        Optional<String> cure = spec.aws() != null
                ? forAws()
                : spec.gce() != null ? forGoogle() : spec.azure() != null ? forAzure() : Optional.empty();
        return cure.map(text -> problem("spec.credentials.secretName", text));
    }

    Optional<Problem> check(BackupSpec backup, String field) {
        StorageLocation location = backup.location();
        if (location instanceof S3Location s3 && s3.credentialsSecretName() == null) {
            return forAws().map(cure -> problem(field + ".s3.credentialsSecretName", cure));
        } else if (location instanceof GcsLocation gcs && gcs.credentialsSecretName() == null) {
            return forGoogle().map(cure -> problem(field + ".gcs.credentialsSecretName", cure));
        } else if (location instanceof BlobLocation blob && blob.credentialsSecretName() == null) {
            return forAzure().map(cure -> problem(field + ".azureBlob.credentialsSecretName", cure));
        }
        return Optional.empty();
    }

    private Optional<String> forAws() {
        AwsSpec aws = machines.aws();
        return environment.contains("AWS_ACCESS_KEY_ID") || (aws != null && aws.instanceProfile() != null)
                ? Optional.empty()
                : Optional.of((aws == null ? "" : "set spec.aws.instanceProfile in the control plane's class, or ")
                        + "add " + SECRET + " with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }

    private Optional<String> forGoogle() {
        GceSpec gce = machines.gce();
        return gce != null && gce.serviceAccount() != null
                ? Optional.empty()
                : Optional.of("give the control plane's class a spec.gce.serviceAccount");
    }

    private Optional<String> forAzure() {
        AzureSpec azure = machines.azure();
        boolean hasIdentity = azure != null
                && !azure.managedIdentityIDs().isEmpty()
                && environment.contains("AZURE_TOKEN_CREDENTIALS");
        return hasIdentity || environment.contains("AZURE_CLIENT_SECRET")
                ? Optional.empty()
                : Optional.of("add " + SECRET + " with AZURE_CLIENT_ID and AZURE_TOKEN_CREDENTIALS="
                        + "ManagedIdentityCredential for one of the control plane's spec.azure.managedIdentityIDs");
    }

    private static Problem problem(String field, String cure) {
        return new Problem(
                field,
                "is not set, and the operator in the new cluster would have no credentials of its own; name a Secret"
                        + " that is in the files, or " + cure);
    }
}
