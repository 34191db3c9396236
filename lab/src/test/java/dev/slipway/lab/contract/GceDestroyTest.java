package dev.slipway.lab.contract;

import dev.slipway.cloud.CloudProvider;
import dev.slipway.lab.gce.TestProject;
import java.util.List;
import java.util.Map;

class GceDestroyTest extends DestroyContract {
    @Override
    protected CloudProvider provider() {
        return new GceContractTest().provider();
    }

    @Override
    protected String classYaml() {
        return GceContractTest.CLASS;
    }

    @Override
    protected Map<String, String> secret() {
        return new TestProject(lab.url()).secret("operator");
    }

    @Override
    protected List<String> leftovers() {
        return List.of();
    }
}
