package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.lab.azure.LabAzure;
import dev.slipway.lab.e2e.support.Yaml;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Does in the lab's subscription what recorded {@code az} commands ask for. It refuses a name that no command created. */
final class AzureCommandLine {
    static final String CLIENT = "the-client";
    /** This is one of Azure's own roles, whose actions the lab does not know. */
    static final String BLOB_ROLE = "Storage Blob Data Contributor";

    private static final String SUBSCRIPTION = "/subscriptions/" + LabAzure.SUBSCRIPTION;

    private final LabAzure azure;
    private final Map<String, String> locations = new HashMap<>();
    private final Set<String> created = new HashSet<>(Set.of(SUBSCRIPTION));
    private final Map<String, JsonNode> roles = new HashMap<>();
    private final Map<String, List<String>> actionsByAssignee = new HashMap<>();
    private List<String> words = List.of();

    AzureCommandLine(LabAzure azure) {
        this.azure = azure;
    }

    List<String> actionsOf(String assignee) {
        return actionsByAssignee.getOrDefault(assignee, List.of());
    }

    void run(List<String> arguments) {
        words = arguments;
        String command =
                words.stream().takeWhile(word -> !word.startsWith("--")).collect(Collectors.joining(" "));
        switch (command) {
            case "account show", "provider register", "ad sp create-for-rbac" -> {}
            case "group create" -> {
                locations.put(option("name"), option("location"));
                create(SUBSCRIPTION + "/resourceGroups/" + option("name"), option("location"), "{}");
            }
            case "role definition create" -> {
                JsonNode role = Yaml.parse(option("role-definition"));
                roles.put(role.path("Name").asText(), role);
            }
            case "role assignment create" -> assign();
            case "storage account create" -> created.add(id("Storage/storageAccounts", "name"));
            case "storage container-rm create" -> existing("Storage/storageAccounts", "storage-account");
            case "identity create" -> create("ManagedIdentity/userAssignedIdentities", "{}");
            case "identity show" -> existing("ManagedIdentity/userAssignedIdentities", "name");
            case "network public-ip create" -> create("Network/publicIPAddresses", "{}");
            case "network public-ip show" -> existing("Network/publicIPAddresses", "name");
            case "network nat gateway create" ->
                create(
                        "Network/natGateways",
                        "{publicIpAddresses: [{id: %s}]}"
                                .formatted(existing("Network/publicIPAddresses", "public-ip-addresses")));
            case "network vnet create" ->
                create(
                        "Network/virtualNetworks",
                        "{addressSpace: {addressPrefixes: [%s]}}".formatted(option("address-prefixes")));
            // A new network's subnets have no default outbound access.
            case "network vnet subnet create" ->
                create(
                        existing("Network/virtualNetworks", "vnet-name") + "/subnets/" + option("name"),
                        "null",
                        "{addressPrefix: %s, defaultOutboundAccess: false, natGateway: {id: %s}}"
                                .formatted(option("address-prefixes"), existing("Network/natGateways", "nat-gateway")));
            case "network nsg create" -> create("Network/networkSecurityGroups", "{}");
            case "network nsg rule create" -> existing("Network/networkSecurityGroups", "nsg-name");
            case "network lb create" -> createBalancer();
            case "network lb probe create" ->
                addToBalancer(
                        "probes",
                        "protocol: %s, port: %s, requestPath: %s"
                                .formatted(option("protocol"), option("port"), option("path")));
            case "network lb rule create" -> addRule();
            default -> throw new AssertionError("the test does not know az " + command);
        }
    }

    private void assign() {
        assertThat(created).contains(option("scope"));
        if (option("role").equals(BLOB_ROLE)) {
            actionsByAssignee.get(option("assignee")).add(BLOB_ROLE);
            return;
        }
        assertThat(roles).containsKey(option("role"));
        JsonNode role = roles.get(option("role"));
        assertThat(option("scope")).startsWith(role.at("/AssignableScopes/0").asText());
        assertThat(option("scope").equals(SUBSCRIPTION))
                .as("whether %s is for the whole subscription", option("role"))
                .isEqualTo(role.path("Description").asText().endsWith("on the subscription."));
        role.path("Actions")
                .forEach(action -> actionsByAssignee
                        .computeIfAbsent(option("assignee"), unused -> new ArrayList<>())
                        .add(action.asText()));
    }

    private void createBalancer() {
        String id = id("Network/loadBalancers", "name");
        String subnet = existing("Network/virtualNetworks", "vnet-name") + "/subnets/" + option("subnet");
        assertThat(created).contains(subnet);
        create("Network/loadBalancers", """
        frontendIPConfigurations: [{id: %1$s/frontendIPConfigurations/%2$s, properties: {privateIPAddress: %3$s, subnet: {id: %4$s}}}]
        backendAddressPools: [{id: %1$s/backendAddressPools/%5$s}]
        """.formatted(
                id, option("frontend-ip-name"), option("private-ip-address"), subnet, option("backend-pool-name")));
    }

    private void addRule() {
        String id = existing("Network/loadBalancers", "lb-name");
        addToBalancer(
                "loadBalancingRules",
                "protocol: %s, frontendPort: %s, backendPort: %s, frontendIPConfiguration: {id: %s}, backendAddressPool: {id: %s}, probe: {id: %s}"
                        .formatted(
                                option("protocol"),
                                option("frontend-port"),
                                option("backend-port"),
                                id + "/frontendIPConfigurations/" + option("frontend-ip-name"),
                                id + "/backendAddressPools/" + option("backend-pool-name"),
                                id + "/probes/" + option("probe-name")));
    }

    private void addToBalancer(String kind, String properties) {
        String id = existing("Network/loadBalancers", "lb-name");
        azure.edit(
                id,
                "properties: {%s: [{id: %s, name: %s, properties: {%s}}]}"
                        .formatted(kind, id + "/" + kind + "/" + option("name"), option("name"), properties));
    }

    private void create(String type, String properties) {
        create(id(type, "name"), locations.get(option("resource-group")), properties);
    }

    private void create(String id, String location, String properties) {
        assertThat(created.add(id)).as("%s is new", id).isTrue();
        azure.edit(id, "{location: %s, properties: %s}".formatted(location, Yaml.parse(properties)));
    }

    private String existing(String type, String option) {
        assertThat(created).contains(id(type, option));
        return id(type, option);
    }

    private String id(String type, String option) {
        assertThat(locations).containsKey(option("resource-group"));
        return "%s/resourceGroups/%s/providers/Microsoft.%s/%s"
                .formatted(SUBSCRIPTION, option("resource-group"), type, option(option));
    }

    private String option(String name) {
        assertThat(words).contains("--" + name);
        return words.get(words.indexOf("--" + name) + 1);
    }
}
