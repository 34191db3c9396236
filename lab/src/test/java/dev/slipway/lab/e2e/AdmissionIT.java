package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Requester;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Only the launched machine gets in, and only as itself. */
class AdmissionIT extends EndToEnd {
    private static final String FOREIGN_ADDRESS = "192.0.2.1";

    @Test
    void aTokenGetsOneKeyForItsOwnNameAlone() {
        TestMachine machine = lab.machine();
        machine.suffer(Fault.of(FaultKind.NEVER_BOOTS));
        machine.create().awaitReason("WaitingForNode");
        Requester holder = Requester.withToken(lab, machine.tokens().get(0));

        holder.awaitDecision(holder.askForClient(lab.name("other")), "Denied");
        holder.awaitDecision(
                holder.askForServing(machine.name(), machine.onlyInstance().address()), "Denied");
        holder.awaitDecision(holder.askForClient(machine.name()), "Approved");
        holder.awaitDecision(holder.askForClient(machine.name()), "Denied");

        machine.awaitEvent("CertificateDenied", "second key");
    }

    @Test
    void theTokenIsInSlipwaysGroupAloneAndIsRevokedAtJoin() {
        TestMachine machine = lab.machine();
        FaultStatus delay = machine.suffer(Fault.of(FaultKind.BOOT_DELAY));
        machine.create().awaitReason("WaitingForNode");
        assertThat(machine.tokens()).hasSize(1);
        Secret token = machine.tokens().get(0);
        Requester holder = Requester.withToken(lab, token);
        assertThat(holder.askForClient(lab.name("other")).getSpec().getGroups())
                .containsExactlyInAnyOrder(
                        "system:bootstrappers:slipway", "system:bootstrappers", "system:authenticated");
        assertThat(token.getData()).containsKey("expiration").doesNotContainKey("usage-bootstrap-signing");

        lab.cloud().clear(delay);
        machine.awaitReady();

        assertThat(machine.tokens()).isEmpty();
        eventually(() -> assertThat(holder.isAuthenticated()).isFalse());
        String secret = TestMachine.text(token, "token-secret");
        assertThat(lab.operator().log()).doesNotContain(secret);
        assertThat(lab.kube().getKubernetesSerialization().asJson(machine.get()))
                .doesNotContain(secret);
    }

    @Test
    void aServingCertificateNamesOnlyAddressesThatTheCloudReports() {
        TestMachine machine = lab.readyMachine();
        Requester node = Requester.as(lab, "system:node:" + machine.name(), "system:nodes");

        CertificateSigningRequest foreign = node.askForServing(machine.name(), FOREIGN_ADDRESS);
        node.awaitDecision(
                node.askForServing(machine.name(), machine.onlyInstance().address()), "Approved");

        machine.awaitReason("NodeReady", FOREIGN_ADDRESS, "the cloud does not report");
        assertThat(node.decision(foreign)).isEqualTo("Pending");
    }

    @Test
    void unmanagedNodesAndTheirRequestsAreLeftAlone() {
        AuditLog audit = AuditLog.fromNow();
        String name = lab.name("unmanaged");
        createNode(name, "aws:///eu-west-1a/i-0ffffffffffffffff");
        Requester node = Requester.as(lab, "system:node:" + name, "system:nodes");
        CertificateSigningRequest serving = node.askForServing(name, FOREIGN_ADDRESS);
        CertificateSigningRequest client = Requester.as(lab, "system:bootstrap:abcdef", "system:bootstrappers:slipway")
                .askForClient(lab.name("unmanaged"));

        lab.readyMachine().delete().awaitGone();

        assertThat(List.of(node.decision(serving), node.decision(client))).containsOnly("Pending");
        assertThat(audit.writes())
                .isNotEmpty()
                .extracting(AuditLog.Request::name)
                .doesNotContain(
                        name,
                        serving.getMetadata().getName(),
                        client.getMetadata().getName());
    }

    @Test
    void aNameThatAnotherNodeHoldsStallsTheLaunchUntilThatNodeGoes() {
        TestMachine machine = lab.machine();
        HasMetadata stale = createNode(machine.name(), "aws:///eu-west-1a/i-0eeeeeeeeeeeeeeee");

        machine.create().awaitStalled("NodeNameTaken", "metadata.name", "delete it if it is stale");
        assertThat(machine.launched()).isEmpty();

        lab.kube().resource(stale).delete();
        machine.awaitReady().onlyInstance();
    }

    @Test
    void aNodeThatTakesTheNameDuringBootIsNeitherJoinedNorDeleted() {
        TestMachine machine = lab.machine();
        FaultStatus delay = machine.suffer(Fault.of(FaultKind.BOOT_DELAY));
        machine.create().awaitReason("WaitingForNode");
        HasMetadata other = createNode(machine.name(), "aws:///eu-west-1a/i-0dddddddddddddddd");

        lab.cloud().clear(delay);
        machine.awaitStalled("NodeNameTaken", "belongs to another instance");
        machine.delete().awaitGone();

        assertThat(machine.node().getMetadata().getUid())
                .isEqualTo(other.getMetadata().getUid());
        assertThat(machine.node().getSpec().getUnschedulable()).isNull();
    }

    @Test
    void twoNodesWithOneProviderIdStallTheMachine() {
        TestMachine machine = lab.readyMachine();
        String name = lab.name("twin");

        HasMetadata twin = createNode(name, "aws:///" + machine.onlyInstance().id());
        machine.awaitStalled("DuplicateProviderID", name, "delete the Node");

        lab.kube().resource(twin).delete();
        machine.awaitReady().onlyInstance();
    }

    private HasMetadata createNode(String name, String providerId) {
        return lab.create("{apiVersion: v1, kind: Node, metadata: {name: %s}, spec: {providerID: '%s'}}"
                .formatted(name, providerId));
    }
}
