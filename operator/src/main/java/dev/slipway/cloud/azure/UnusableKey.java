package dev.slipway.cloud.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.interfaces.RSAPublicKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/** Azure insists on an administrator with a password or a key. This key's private half is thrown away. */
final class UnusableKey {
    static final String LINE = generate();

    private UnusableKey() {}

    private static String generate() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            RSAPublicKey key = (RSAPublicKey) generator.generateKeyPair().getPublic();
            ByteBuffer wire = ByteBuffer.allocate(512);
            for (byte[] field : List.of(
                    "ssh-rsa".getBytes(UTF_8),
                    key.getPublicExponent().toByteArray(),
                    key.getModulus().toByteArray())) {
                wire.putInt(field.length).put(field);
            }
            return "ssh-rsa " + Base64.getEncoder().encodeToString(Arrays.copyOf(wire.array(), wire.position()));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
