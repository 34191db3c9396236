package dev.slipway.pki;

import java.security.SecureRandom;

/** Where launch IDs and keys come from, so that a simulation can seed it. */
public interface Entropy {
    byte[] bytes(int count);

    static Entropy secure() {
        SecureRandom random = new SecureRandom();
        return count -> {
            byte[] bytes = new byte[count];
            random.nextBytes(bytes);
            return bytes;
        };
    }
}
