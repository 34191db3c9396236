package dev.slipway.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Secret;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;

/** A Secret's data, as text, without the byte-order mark that some editors save. */
public final class SecretTexts {
    private SecretTexts() {}

    public static Map<String, String> of(Secret secret) {
        Map<String, String> texts = new TreeMap<>();
        secret.getData()
                .forEach((name, value) -> texts.put(
                        name, new String(Base64.getDecoder().decode(value), UTF_8).replaceFirst("^\uFEFF", "")));
        return texts;
    }

    public static Map<String, String> encode(Map<String, String> texts) {
        Map<String, String> data = new TreeMap<>();
        texts.forEach((name, text) -> data.put(name, Base64.getEncoder().encodeToString(text.getBytes(UTF_8))));
        return data;
    }
}
