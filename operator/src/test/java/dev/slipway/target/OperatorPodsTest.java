package dev.slipway.target;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorPodsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a    | conditions: [{type: Ready, status: 'True'}]                                                     |
            b    | conditions: [{type: Ready, status: 'True'}]                                                     | no pod on Node a yet
            null | conditions: [{type: PodScheduled, status: 'False', message: Insufficient memory}]               | yet: Insufficient memory
            a    | containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: not found}}}]             | ErrImagePull (not found)
            a    | containerStatuses: [{lastState: {terminated: {message: "Starting\\nCannot start: no CRDs\\n"}}}] | said: Cannot start: no CRDs
            """)
    void saysWhyANodeHasNoOperator(String node, String status, String ending) {
        Pod pod = Yaml.read(
                Pod.class,
                "{metadata: {name: p, namespace: s}, spec: {nodeName: %s}, status: {%s}}".formatted(node, status));

        String why = OperatorPods.whyNotReady("a", List.of(pod)).orElse(null);

        if (ending == null) {
            assertThat(why).isNull();
        } else {
            assertThat(why).endsWith(ending);
        }
    }
}
