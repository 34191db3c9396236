package dev.slipway.cli.backup;

import dev.slipway.api.BlobLocation;
import dev.slipway.api.GcsLocation;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Problem;
import dev.slipway.api.S3Location;
import dev.slipway.api.StorageLocation;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

public final class BackupLocationFlags {
    private static final Pattern S3 = Pattern.compile("s3://([^/]+)/?(.*)");
    private static final Pattern GCS = Pattern.compile("gs://([^/]+)/?(.*)");
    private static final String FORMS = "s3://BUCKET/PREFIX, gs://BUCKET/PREFIX or az://ACCOUNT/CONTAINER/PREFIX";
    private static final Pattern BLOB = Pattern.compile("az://([^/]+)/([^/]+)/?(.*)");

    @Parameters(index = "0", paramLabel = "URL", description = "Where the backups are: " + FORMS + ".")
    private String url = "";

    @Option(names = "--region", paramLabel = "NAME", description = "The bucket's region (default: AWS_REGION).")
    private @Nullable String region;

    @Option(names = "--endpoint", paramLabel = "URL", description = "An S3-compatible server.")
    private @Nullable String endpoint;

    public StorageLocation locate(CommandLine command) {
        Matcher s3 = S3.matcher(url);
        if (s3.matches()) {
            return new S3Location(s3.group(1), s3.group(2), region, endpoint, null);
        }
        Matcher blob = BLOB.matcher(url);
        Matcher gcs = GCS.matcher(url);
        if (!blob.matches() && !gcs.matches()) {
            throw new ParameterException(command, "give the backups' place as " + FORMS);
        }
        if (region != null || endpoint != null) {
            throw new ParameterException(command, "--region and --endpoint are for S3; leave them out");
        }
        return gcs.matches()
                ? new GcsLocation(gcs.group(1), gcs.group(2), null)
                : new BlobLocation(blob.group(1), blob.group(2), blob.group(3), null);
    }

    /** An object store's errors name the fields of a spec, but this command has arguments instead. */
    public static String inTermsOfArguments(InvalidInputException refusal) {
        return Problem.describe(refusal.problems())
                .replace("azureBlob.credentialsSecretName: ", "")
                .replace("azureBlob.", "")
                .replace("gcs.bucket", "BUCKET")
                .replace("gcs: ", "")
                .replace("s3.bucket", "BUCKET")
                .replace("s3.", "--");
    }
}
