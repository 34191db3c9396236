package dev.slipway.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record BlobLocation(
        @Required @Size(max = 24) @Pattern(BlobLocation.ACCOUNT) @JsonPropertyDescription("The storage account's name.")
        String account,

        @Required
        @Size(max = 63)
        @Pattern(BlobLocation.CONTAINER)
        @JsonPropertyDescription("The container's name. It must exist.")
        String container,

        @Size(max = 512)
        @Pattern(S3Location.PATH)
        @JsonPropertyDescription("The folder within the container, such as main/. Defaults to the top.")
        @Nullable
        String prefix,

        @Size(max = 253)
        @Pattern(Formats.OBJECT_NAME)
        @JsonPropertyDescription(
                "A Secret with AZURE_STORAGE_KEY, or with AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; and optionally AZURE_STORAGE_SERVICE_ENDPOINT and the server's ca.crt. Defaults to the operator's own identity.")
        @Nullable
        String credentialsSecretName)
        implements StorageLocation {
    public static final String ACCOUNT = "^[a-z0-9]{3,24}$";
    public static final String CONTAINER = "^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$";

    @Override
    public String url() {
        return "az://" + account + "/" + container + "/" + folder();
    }
}
