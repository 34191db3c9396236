package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record CredentialsSpec(
        @Size(min = 1, max = 253)
        @Pattern("^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$")
        @JsonPropertyDescription(
                "A Secret in this namespace with the cloud's keys. Changes to it are picked up within a minute. Defaults to the operator's own identity.")
        @Nullable
        String secretName,

        @Size(max = 2048)
        @Pattern("^arn:aws[-a-z]*:iam::[0-9]{12}:role/[-A-Za-z0-9+=,.@_/]+$")
        @JsonPropertyDescription(
                "On AWS, a role to assume. The external ID is always slipway/NAMESPACE, so the role's trust policy decides which namespaces may use it.")
        @Nullable
        String awsRoleARN) {}
