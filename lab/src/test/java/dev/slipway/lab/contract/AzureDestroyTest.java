package dev.slipway.lab.contract;

import dev.slipway.cloud.CloudProvider;
import dev.slipway.lab.azure.LabAzure;
import java.util.List;
import java.util.Map;

class AzureDestroyTest extends DestroyContract {
    @Override
    protected CloudProvider provider() {
        return AzureClient.provider(Map.of());
    }

    @Override
    protected String classYaml() {
        return LabAzure.CLASS;
    }

    @Override
    protected Map<String, String> secret() {
        return new LabAzure(lab.url()).secret("lab");
    }

    @Override
    protected List<String> leftovers() {
        return new LabAzure(lab.url()).resources();
    }
}
