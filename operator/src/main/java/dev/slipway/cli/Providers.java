package dev.slipway.cli;

import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.aws.AwsProvider;
import dev.slipway.cloud.azure.AzureProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The clouds of this release, with their flags. */
public final class Providers {
    @Option(
            names = "--aws-metadata-url",
            paramLabel = "URL",
            description = "Where an EC2 instance finds its own metadata (default: ${DEFAULT-VALUE}).")
    private String awsMetadataUrl = AwsProvider.DEFAULT_METADATA_URL;

    @Option(
            names = "--azure-metadata-url",
            paramLabel = "URL",
            description = "Where an Azure VM finds its own metadata (default: ${DEFAULT-VALUE}).")
    private String azureMetadataUrl = AzureProvider.DEFAULT_METADATA_URL;

    /** For the commands that launch nothing and export no metrics. */
    public static List<CloudProvider> withDefaults() {
        return new Providers().create(1, new CompositeMeterRegistry());
    }

    List<CloudProvider> create(double rateScale, MeterRegistry meters) {
        return List.of(
                new AwsProvider(awsMetadataUrl, rateScale, meters),
                new AzureProvider(azureMetadataUrl, System.getenv(), rateScale, meters));
    }

    /** By the name of the flag. */
    Map<String, String> metadataUrls() {
        return Map.of("--aws-metadata-url", awsMetadataUrl, "--azure-metadata-url", azureMetadataUrl);
    }
}
