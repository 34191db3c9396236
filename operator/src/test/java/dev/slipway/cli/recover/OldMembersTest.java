package dev.slipway.cli.recover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cloud.Instance;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.survey.Probe;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OldMembersTest {
    /** Each letter is an instance: it serves with a Quorum, answers Alone, is Silent, or is Off. */
    @ParameterizedTest
    @CsvSource({
        "3, '', ",
        "3, AOO, ",
        "3, AS, ",
        "3, S, ",
        "1, O, ",
        "5, ASS, ",
        "3, QQ, has a quorum",
        "1, Q, has a quorum",
        "3, SSS, add --jump-host",
        "3, ASS, add --jump-host",
        "1, S, add --jump-host",
    })
    void onlyAClusterThatCannotHaveAQuorumIsRestoredUnasked(int voters, String instances, String refusal) {
        List<OldMembers.Member> members =
                instances.chars().mapToObj(OldMembersTest::member).toList();
        Optional<String> why = new OldMembers(members, voters).whyItMayRun();
        if (refusal == null) {
            assertThat(why).isEmpty();
        } else {
            assertThat(why.orElseThrow()).contains(refusal, "--even-if-running");
        }
    }

    @Test
    void ofTwoClustersTheRestoredOneGivesItsData() {
        var members = new OldMembers(List.of(answering("old", 900, null), answering("new", 7_000_000, null)), 3);
        assertThat(members.survey().clusterId()).isEqualTo("new");
    }

    private static OldMembers.Member member(int letter) {
        return switch (letter) {
            case 'Q' -> answering("c1", 5, List.of());
            case 'A' -> answering("c1", 5, null);
            case 'S' -> new OldMembers.Member(Instance.unknown("i-1", ""), Probe.failed("url", "timed out"));
            default -> new OldMembers.Member(Instance.unknown("i-1", ""), null);
        };
    }

    private static OldMembers.Member answering(String cluster, long revision, List<EtcdClient.Member> members) {
        var status = new EtcdClient.Status(cluster, "m", null, "3.5.16", revision, 1, 1, 1, 1, false, false);
        return new OldMembers.Member(
                Instance.unknown("i-1", ""), new Probe("url", status, members, List.of(), null, null));
    }
}
