package dev.slipway.cloud.aws;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.sqs.model.Message;

class EventQueueTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            EC2 | scheduledChange     | upcoming | 2
            EC2 | scheduledChange     | closed   | 0
            EC2 | accountNotification | open     | 0
            RDS | scheduledChange     | upcoming | 0
            """)
    void onlyAChangeThatIsStillToComeNamesInstances(String service, String category, String status, int named) {
        assertThat(instancesIn("""
                {"detail-type": "AWS Health Event", "detail": {"service": "%s", "eventTypeCategory": "%s", "statusCode": "%s",
                 "affectedEntities": [{"entityValue": "i-01"}, {"entityValue": "i-02"}]}}
                """.formatted(service, category, status))).hasSize(named);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "not JSON",
                "[]",
                "{\"detail-type\": \"EC2 Instance Rebalance Recommendation\", \"detail\": {\"instance-id\": \"i-01\"}}"
            })
    void anythingElseCallsForNothing(String body) {
        assertThat(instancesIn(body)).isEmpty();
    }

    private static List<String> instancesIn(String body) {
        return EventQueue.read(Message.builder().body(body).receiptHandle("r").build())
                .instanceIds();
    }
}
