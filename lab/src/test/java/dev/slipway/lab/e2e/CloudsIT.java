package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.aws.Catalog;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.TestSet;
import io.fabric8.kubernetes.api.model.HasMetadata;
import org.junit.jupiter.api.Test;

class CloudsIT extends EndToEnd {
    @Test
    void aMachineThatTheCloudWarnsOfIsReplacedBeforeItGoes() {
        TestSet set = lab.setIn("default").create("{replicas: 2}").awaitReady();
        String warned = set.machineNames().get(0);

        lab.cloud().warn(warned);

        eventually(() -> assertThat(set.machineNames()).hasSize(2).doesNotContain(warned));
        assertThat(set.awaitReady().instances()).hasSize(2);
        assertThat(set.everLaunched()).isEqualTo(3);
    }

    @Test
    void aSecretAndARoleOpenAnotherAccountAndOutlastTheirClass() {
        String secret = lab.name("keys");
        lab.create("""
                apiVersion: v1
                kind: Secret
                metadata: {name: %s, namespace: default}
                stringData: {AWS_ACCESS_KEY_ID: AKIALAB, AWS_SECRET_ACCESS_KEY: secret}
                """.formatted(secret));
        HasMetadata nodeClass =
                lab.nodeClass("credentials: {secretName: %s, awsRoleARN: '%s'}".formatted(secret, Catalog.OTHER_ROLE));
        TestMachine machine = lab.machine().createOf(nodeClass).awaitReady();
        assertThat(machine.onlyInstance().account()).isEqualTo(Catalog.OTHER_ACCOUNT);

        lab.kube().resource(nodeClass).delete();

        machine.delete().awaitGone();
    }
}
