package dev.slipway.lab.aws;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.http.Reply;
import java.util.Map;
import java.util.TreeMap;

/** Parameter Store, which speaks JSON. */
final class Ssm implements Service {
    static final String ACTION = "GetParameter";
    private static final String CONTENT_TYPE = "application/x-amz-json-1.1";
    private static final ObjectMapper JSON = new ObjectMapper();
    private final Catalog catalog;

    Ssm(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Reads a request of any service that speaks JSON. */
    static Query parse(String target, String body) {
        var parameters = new TreeMap<String, String>();
        try {
            JSON.readTree(body).properties().forEach(field -> flatten(field.getKey(), field.getValue(), parameters));
        } catch (JsonProcessingException e) {
            throw new AwsError("SerializationException", "The body is not JSON");
        }
        parameters.put("Action", target.substring(target.indexOf('.') + 1));
        return new Query(parameters);
    }

    private static void flatten(String name, JsonNode value, Map<String, String> parameters) {
        if (value.isArray()) {
            for (int index = 0; index < value.size(); index++) {
                flatten(name + "." + (index + 1), value.get(index), parameters);
            }
        } else if (value.isObject()) {
            value.properties().forEach(field -> flatten(name + "." + field.getKey(), field.getValue(), parameters));
        } else {
            parameters.put(name, value.asText());
        }
    }

    @Override
    public Reply perform(Caller caller, Query query, String requestId) {
        if (!query.get("Action").orElse("").equals(ACTION)) {
            throw new AwsError("UnknownOperationException", "");
        }
        String name = query.get("Name").orElseThrow(() -> new AwsError("ValidationException", "Name must not be null"));
        Catalog.Parameter parameter = catalog.parameter(name)
                .filter(found -> caller.region().equals(Catalog.REGION))
                .orElseThrow(() -> new AwsError("ParameterNotFound", ""));
        ObjectNode body = JSON.createObjectNode();
        body.putObject("Parameter")
                .put("ARN", "arn:aws:ssm:%s:%s:parameter%s".formatted(Catalog.REGION, Catalog.ACCOUNT, name))
                .put("DataType", "text")
                .put("LastModifiedDate", parameter.changedAt().getEpochSecond())
                .put("Name", name)
                .put("Type", "String")
                .put("Value", parameter.value())
                .put("Version", parameter.version());
        return Reply.of(200, CONTENT_TYPE, body.toString());
    }

    @Override
    public Reply refuse(AwsError error, String requestId) {
        ObjectNode body = JSON.createObjectNode().put("__type", error.code());
        if (!error.text().isEmpty()) {
            body.put("message", error.text());
        }
        return Reply.of(error.status(), CONTENT_TYPE, body.toString());
    }

    @Override
    public AwsError throttled() {
        return new AwsError("ThrottlingException", "Rate exceeded");
    }
}
