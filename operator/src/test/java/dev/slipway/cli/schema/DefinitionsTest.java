package dev.slipway.cli.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DefinitionsTest {
    @Test
    void knowsEveryGeneratedKindAndCanCompileItsRules() {
        Rules rules = new Rules();
        Definitions definitions = new Definitions();
        assertThat(definitions.all()).hasSameSizeAs(Path.of("../crds").toFile().list());
        assertThat(definitions.all().stream()
                        .flatMap(definition -> definition.findValues("x-kubernetes-validations").stream())
                        .flatMap(JsonNode::valueStream)
                        .filter(Rules::appliesToCreation))
                .isNotEmpty()
                .allSatisfy(rule ->
                        assertThat(rules.compile(rule.path("rule").asText())).isNotNull());
    }

    @Test
    void noSchemaUsesAKeywordThatIsNotChecked() {
        assertThat(new Definitions().all().toString())
                .doesNotContain(
                        "\"exclusiveMinimum\"",
                        "\"exclusiveMaximum\"",
                        "\"multipleOf\"",
                        "\"oneOf\"",
                        "\"allOf\"",
                        "\"not\"");
    }
}
