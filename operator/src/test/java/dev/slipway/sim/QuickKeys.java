package dev.slipway.sim;

import io.fabric8.kubernetes.api.model.Service;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyPairGeneratorSpi;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.Security;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/**
 * Takes the arithmetic of keys out of the {@link LongRun}, where it would be most of the time. RSA keys are handed out in rotation,
 * and Bouncy Castle does the ECDSA, which is still signed and verified. No schedule depends on a key's value, so a seed replays without
 * this. It changes the whole JVM, so no ordinary test uses it.
 */
final class QuickKeys extends Provider {
    private static final long serialVersionUID = 1L;

    /** More than any schedule makes, so that two of its keys always differ. */
    private static final int RSA_KEYS = 16;

    private QuickKeys() {
        super("QuickKeys", "1", "Keys for the simulation");
        Provider bouncyCastle = new BouncyCastleProvider();
        Rotation rotation = new Rotation();
        offer("KeyPairGenerator", "RSA", () -> rotation);
        offer(
                "KeyPairGenerator",
                "EC",
                () -> bouncyCastle.getService("KeyPairGenerator", "EC").newInstance(null));
        offer(
                "Signature",
                "SHA256withECDSA",
                () -> bouncyCastle.getService("Signature", "SHA256withECDSA").newInstance(null));
    }

    static void install() {
        Security.insertProviderAt(new QuickKeys(), 1);
    }

    private void offer(String type, String algorithm, Callable<Object> engine) {
        putService(new Service(this, type, algorithm, QuickKeys.class.getName(), null, null) {
            @Override
            public Object newInstance(Object parameter) {
                try {
                    return engine.call();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }
        });
    }

    private static final class Rotation extends KeyPairGeneratorSpi {
        private final Deque<KeyPair> keys = new ArrayDeque<>();
        private int size;

        @Override
        public void initialize(int bits, SecureRandom random) {
            size = bits;
        }

        @Override
        public KeyPair generateKeyPair() {
            keys.add(keys.size() < RSA_KEYS ? make() : keys.remove());
            return keys.getLast();
        }

        private KeyPair make() {
            try {
                KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA", "SunRsaSign");
                generator.initialize(size);
                return generator.generateKeyPair();
            } catch (GeneralSecurityException e) {
                throw new AssertionError(e);
            }
        }
    }
}
