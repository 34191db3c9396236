package dev.slipway.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.api.ControlPlaneSettings;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.bootstrap.Additions;
import dev.slipway.etcd.Tenant;
import dev.slipway.nodeclass.Revision;
import dev.slipway.pki.Digests;
import dev.slipway.pki.Entropy;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Puts a control plane on an EtcdCluster's machines. It reads only that EtcdCluster, so a repair needs no Cluster's consent. */
public final class ControlPlaneTenant implements Tenant {
    private final Entropy entropy;

    public ControlPlaneTenant(Entropy entropy) {
        this.entropy = entropy;
    }

    @Override
    public Map<String, String> newKeys(String clusterName, Instant now) {
        return ClusterKeys.create(clusterName, now, entropy);
    }

    @Override
    public Keyed open(Map<String, String> texts, Instant now) {
        return new WithKeys(new ClusterKeys(texts, now));
    }

    private record WithKeys(ClusterKeys keys) implements Keyed {
        @Override
        public String keyDigest() {
            return keys.digest();
        }

        @Override
        public Revision extend(Revision withEtcd, EtcdCluster cluster) {
            ControlPlaneSettings settings = requireNonNull(cluster.getSpec().controlPlane());
            List<Problem> problems = ClusterRules.check(settings);
            if (!problems.isEmpty()) {
                throw new InvalidInputException(problems);
            }
            Map<String, String> inputs = ControlPlaneBoot.inputs(settings);
            // So that a renewed CA certificate reaches the machines.
            String authorities = keys.authority.certificate() + keys.frontProxy.certificate();
            inputs.put("authorities", Digests.sha256Hex(authorities.getBytes(UTF_8)));
            Additions own = ControlPlaneBoot.additions(
                    Names.of(cluster), settings, requireNonNull(withEtcd.kubernetesVersion()));
            return withEtcd.extend(withEtcd.additions().then(own), inputs);
        }

        @Override
        public Map<String, byte[]> files(ControlPlaneSettings settings, Newcomer newcomer) {
            return MachineSecrets.of(keys, settings, newcomer);
        }
    }
}
