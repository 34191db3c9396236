package dev.slipway.lab.azure;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** The lab's Azure, as a test sees it. */
public record LabAzure(URI cloud) {
    public static final String SUBSCRIPTION = Subscription.ID;
    public static final String SHARED = Subscription.PATH + "/resourceGroups/Shared/providers/";
    public static final String SUBNET = SHARED + "Microsoft.Network/virtualNetworks/lab/subnets/nodes";
    public static final String SECURITY_GROUP = SHARED + "Microsoft.Network/networkSecurityGroups/nodes";
    public static final String IDENTITY = SHARED + "Microsoft.ManagedIdentity/userAssignedIdentities/nodes";
    public static final String GALLERY_IMAGE = SHARED + "Microsoft.Compute/galleries/lab/images/node";
    public static final String MANAGED_IMAGE = SHARED + "Microsoft.Compute/images/golden";
    public static final String CLASS = """
            azure:
              subscriptionID: %s
              resourceGroup: Lab
              location: westeurope
              image: {urn: "Lab:debian:dead:latest"}
              subnetIDs: [%s]
              securityGroupID: %s
              managedIdentityIDs: [%s]
            instanceTypes: [Standard_D2s_v5]
            dataDisks: [{name: data, size: 10Gi, mountPath: /data}]
            """.formatted(SUBSCRIPTION, SUBNET, SECURITY_GROUP, IDENTITY);

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    public String url() {
        return get("url");
    }

    /** What a credentials Secret holds for this application. */
    public Map<String, String> secret(String client) {
        return Map.of(
                "AZURE_TENANT_ID",
                "lab",
                "AZURE_CLIENT_ID",
                client,
                "AZURE_CLIENT_SECRET",
                "lab\n",
                "AZURE_AUTHORITY_HOST",
                url(),
                "AZURE_RESOURCE_MANAGER_ENDPOINT",
                url(),
                "ca.crt",
                get("ca.crt"));
    }

    /** Registers an application with one role, and returns its Secret. */
    public Map<String, String> principal(Collection<String> actions, Collection<String> notActions) {
        String id = UUID.randomUUID().toString();
        String body = Documents.JSON
                .valueToTree(Map.of("id", id, "actions", actions, "notActions", notActions))
                .toString();
        send(request("principals").POST(HttpRequest.BodyPublishers.ofString(body)));
        return secret(id);
    }

    /** The IDs of the VMs, interfaces and disks that exist. */
    public List<String> resources() {
        return get("resources").lines().toList();
    }

    /** The permissions that the calls so far have needed. */
    public Set<String> permissions() {
        return get("permissions").lines().collect(Collectors.toSet());
    }

    private String get(String path) {
        return send(request(path));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(cloud.resolve(AzureFace.PREFIX + path));
    }

    private static String send(HttpRequest.Builder request) {
        HttpResponse<String> reply = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return reply.body();
    }
}
