package dev.slipway.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The Secret that a class takes its cloud credentials from. An address in it is for its own keys, never the operator's. */
public record CloudSecret(Key name, Map<String, String> data) {
    public static CloudSecret of(Secret secret) {
        Map<String, String> data = new HashMap<>();
        requireNonNullElse(secret.getData(), Map.<String, String>of())
                .forEach((key, value) ->
                        data.put(key, new String(Base64.getDecoder().decode(value), UTF_8)));
        return new CloudSecret(Key.of(secret), data);
    }

    /** Without the line end that editors and {@code echo} add. */
    public Optional<String> get(String key) {
        return Optional.ofNullable(data.get(key)).map(String::strip).filter(value -> !value.isEmpty());
    }

    public String require(String key) {
        return get(key).orElseThrow(() -> invalid(key, "is missing; add it"));
    }

    public Optional<URI> url(String key) {
        return get(key).map(text -> {
            String cure = "must be a URL such as https://cloud.example";
            if (!text.matches("https?://([\\w.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
                throw invalid(key, cure);
            }
            try {
                return new URI(text);
            } catch (URISyntaxException quotesTheValue) {
                throw invalid(key, cure);
            }
        });
    }

    /** @param why must not quote the value */
    public CloudException invalid(String key, String why) {
        return new CloudException(
                CloudException.Kind.CREDENTIALS,
                "InvalidSecret",
                "Secret " + name + ": the key " + key + " " + why,
                null);
    }

    @Override
    public String toString() {
        return "Secret " + name;
    }
}
