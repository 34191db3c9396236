package dev.slipway.cli;

import dev.slipway.api.Host;
import dev.slipway.cloud.AbstractProvider;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.aws.AwsProvider;
import dev.slipway.cloud.azure.AzureProvider;
import dev.slipway.cloud.gce.GceProvider;
import dev.slipway.cloud.hosts.HostObjects;
import dev.slipway.cloud.hosts.HostsProvider;
import dev.slipway.cloud.hosts.Logins;
import dev.slipway.cloud.hosts.ssh.SshShell;
import dev.slipway.cloud.incus.IncusProvider;
import dev.slipway.route.Route;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The registry of providers, with their flags. */
public final class Providers {
    @Option(
            names = "--aws-metadata-url",
            paramLabel = "URL",
            description = "Where an EC2 instance finds its own metadata (default: ${DEFAULT-VALUE}).")
    private String awsMetadataUrl = AbstractProvider.DEFAULT_METADATA_URL;

    @Option(
            names = "--gce-metadata-url",
            paramLabel = "URL",
            description = "Where a GCE instance finds its own metadata (default: ${DEFAULT-VALUE}).")
    private String gceMetadataUrl = AbstractProvider.DEFAULT_METADATA_URL;

    @Mixin
    private Endpoints endpoints = new Endpoints();

    @Option(
            names = "--azure-metadata-url",
            paramLabel = "URL",
            description = "Where an Azure VM finds its own metadata (default: ${DEFAULT-VALUE}).")
    private String azureMetadataUrl = AbstractProvider.DEFAULT_METADATA_URL;

    /** The flags of every command that calls a cloud. The other SDKs take their addresses from the environment. */
    public static final class Endpoints {
        @Option(
                names = "--gce-endpoint",
                paramLabel = "URL",
                description = "The Compute Engine API's address, such as a private endpoint (default: Google's).")
        private @Nullable URI gce;

        public List<CloudProvider> providers(List<Host> hosts) {
            return providers(hosts, Route.DIRECT);
        }

        public List<CloudProvider> providers(List<Host> hosts, Route route) {
            Providers providers = new Providers();
            providers.endpoints = this;
            return providers.create(1, new CompositeMeterRegistry(), HostObjects.of(hosts), route);
        }
    }

    /** These serve the commands that launch nothing and export no metrics. */
    public static List<CloudProvider> withDefaults() {
        return withHosts(List.of());
    }

    public static List<CloudProvider> withHosts(List<Host> hosts) {
        return new Endpoints().providers(hosts);
    }

    /** The SSH library is loaded only when this is first used. */
    public static Logins logins(Route route) {
        return secret -> SshShell.with(secret, route);
    }

    public List<CloudProvider> create(double rateScale, MeterRegistry meters, HostObjects hosts, Route route) {
        return List.of(
                new AwsProvider(awsMetadataUrl, rateScale, meters),
                new GceProvider(gceMetadataUrl, endpoints.gce, rateScale, meters),
                new AzureProvider(azureMetadataUrl, System.getenv(), rateScale, meters),
                new IncusProvider(rateScale, meters, route),
                new HostsProvider(hosts, logins(route), InstantSource.system()));
    }

    public Endpoints endpoints() {
        return endpoints;
    }

    /** Returns the flags that differ from their defaults, for an operator that is to do as this process does. */
    public List<String> arguments() {
        return urls().entrySet().stream()
                .filter(flag -> !flag.getValue().equals(AbstractProvider.DEFAULT_METADATA_URL))
                .map(flag -> flag.getKey() + "=" + flag.getValue())
                .toList();
    }

    /** Returns each URL by the name of its flag. */
    public Map<String, String> urls() {
        Map<String, String> urls = new TreeMap<>();
        urls.put("--aws-metadata-url", awsMetadataUrl);
        urls.put("--gce-metadata-url", gceMetadataUrl);
        urls.put("--azure-metadata-url", azureMetadataUrl);
        if (endpoints.gce != null) {
            urls.put("--gce-endpoint", endpoints.gce.toString());
        }
        return urls;
    }
}
