package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.sim.Drill;
import dev.slipway.sim.Workflow;
import dev.slipway.sim.WorkflowSuite;
import dev.slipway.sim.World;
import java.util.List;

public class ClusterWorkflowsTest extends WorkflowSuite {
    /** Longer than any storm. */
    private static final String PATIENT = "controlPlane: {template: {spec: {joinTimeout: 20m}}}";

    @Override
    protected List<Drill> drills() {
        return List.of(
                new Drill("create", Create::new, 1, 1_000), new Drill("upgrade", Upgrade::new, 1, 1_000).pinning(59));
    }

    private abstract static class OfOneCluster implements Workflow {
        final Site site = new Site();

        @Override
        public World world() {
            return site.world;
        }

        @Override
        public void check() {
            assertThat(site.world.etcd.servers.groups.size())
                    .as("etcd clusters")
                    .isLessThanOrEqualTo(1);
        }
    }

    private static final class Create extends OfOneCluster {
        @Override
        public List<Act> acts() {
            return List.of(new Act(() -> site.apply(PATIENT), site::isSettled));
        }
    }

    private static final class Upgrade extends OfOneCluster {
        Upgrade() {
            site.apply(PATIENT).edit("controlPlane: {replicas: 1}").settle();
            site.servingAtLeast = 1;
        }

        @Override
        public List<Act> acts() {
            return List.of(new Act(
                    () -> site.edit("kubernetesVersion: 1.34.3"),
                    () -> site.isSettled()
                            && "1.34.3".equals(site.cluster().getStatus().kubernetesVersion())));
        }
    }
}
