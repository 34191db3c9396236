package dev.slipway.lab.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.http.Reply;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** JSON, as the resource manager writes it. */
final class Documents {
    static final ObjectMapper JSON = new ObjectMapper();

    private Documents() {}

    static ObjectNode object() {
        return JSON.createObjectNode();
    }

    static ObjectNode resource(String id) {
        return object().put("id", id).put("name", name(id));
    }

    static String name(String id) {
        return id.substring(id.lastIndexOf('/') + 1);
    }

    static Reply reply(int status, JsonNode body) {
        return Reply.of(status, "application/json; charset=utf-8", body.toString());
    }

    static Reply empty(int status) {
        return new Reply(status, Map.of(), "");
    }

    /** IDs and tag keys ignore case. */
    static <V> NavigableMap<String, V> caseless() {
        return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    }

    static Map<String, String> tags(JsonNode given) {
        Map<String, String> tags = caseless();
        for (Map.Entry<String, JsonNode> tag : given.properties()) {
            if (!tag.getKey().matches("[^<>%&\\\\?/\\p{Cntrl}]{1,512}")) {
                throw new ArmError(
                        400,
                        "InvalidTagNameCharacters",
                        "The tag names '" + tag.getKey()
                                + "' have reserved characters '<,>,%,&,\\,?,/' or control characters.");
            }
            if (tag.getValue().asText().length() > 256) {
                throw new ArmError(
                        400, "InvalidTagValueLength", "Tag value too large. Maximum allowed length is 256 characters.");
            }
            if (tags.put(tag.getKey(), tag.getValue().asText()) != null) {
                throw new ArmError(400, "DuplicateTagKey", "The tag key '" + tag.getKey() + "' is given twice.");
            }
        }
        if (tags.size() > 50) {
            throw new ArmError(400, "InvalidTag", "Too many tags on the resource. The maximum number of tags is 50.");
        }
        return tags;
    }

    /** Azure refuses a member that its model lacks. */
    static void requireOnly(JsonNode object, String... members) {
        object.fieldNames().forEachRemaining(member -> {
            if (!List.of(members).contains(member)) {
                throw new ArmError(400, "BadRequest", "Could not find member '" + member + "' on the object.");
            }
        });
    }
}
