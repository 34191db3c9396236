package dev.slipway.etcd.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.EtcdVersion;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpgradesTest {

    @ParameterizedTest
    @CsvSource({
        "3.4.16, 3.5.16, ",
        "3.5.16, 3.5.32, ",
        "3.5.32, 3.6.4, ",
        ", 3.6.4, ",
        "3.5.16, 3.5.15, downgrade",
        "3.6.4, 3.5.32, downgrade",
        "3.4.16, 3.6.4, skips",
        "3.5.16, 3.6.4, 3.5.32",
        "3.4.16, 3.5.2, lose writes"
    })
    void refusesOnlyTheUpgradesThatEtcdCallsUnsafe(String running, String wanted, String refusal) {
        Optional<String> answer =
                Upgrades.refusal(running == null ? null : EtcdVersion.parse(running), EtcdVersion.parse(wanted));
        assertThat(answer.isPresent()).isEqualTo(refusal != null);
        answer.ifPresent(why -> assertThat(why).contains(refusal));
    }
}
