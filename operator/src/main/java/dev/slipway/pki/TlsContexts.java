package dev.slipway.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

public final class TlsContexts {
    private TlsContexts() {}

    /** Returns a context for a client that trusts one CA and nothing else. */
    public static SSLContext mutual(String authorityPem, CertificateAuthority.Pair client) {
        try {
            KeyStore trusted = emptyStore();
            trusted.setCertificateEntry(
                    "authority", Certificates.read(authorityPem).orElseThrow());
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            return context(client, trust.getTrustManagers());
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("cannot use a certificate that Slipway issued", e);
        }
    }

    /**
     * Returns a context for a client that trusts one key, whatever its certificate says.
     *
     * @param fingerprint the SHA-256 of the server's SubjectPublicKeyInfo, in hexadecimal
     */
    public static SSLContext pinned(String fingerprint, CertificateAuthority.Pair client) {
        try {
            return context(client, new OneKey(fingerprint));
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("cannot use a certificate that Slipway issued", e);
        }
    }

    private static SSLContext context(CertificateAuthority.Pair client, TrustManager... trust)
            throws GeneralSecurityException, IOException {
        KeyStore own = emptyStore();
        own.setKeyEntry("client", Pem.privateKey(client.key()).orElseThrow(), new char[0], new Certificate[] {
            Certificates.read(client.certificate()).orElseThrow()
        });
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(own, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust, null);
        return context;
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private record OneKey(String fingerprint) implements X509TrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            if (!Digests.sha256Hex(chain[0].getPublicKey().getEncoded()).equals(fingerprint)) {
                throw new CertificateException("the server has another key");
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            throw new CertificateException("this context is for a client");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
