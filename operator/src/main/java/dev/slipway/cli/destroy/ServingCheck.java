package dev.slipway.cli.destroy;

import dev.slipway.api.EndpointSpec;
import dev.slipway.cloud.Instance;
import dev.slipway.route.Route;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Comparator;
import java.util.List;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** Finds out, without any of a cluster's keys, whether its API may serve. Its operator can act only while that does. */
record ServingCheck(Route route) {
    private static final int TIMEOUT_MILLIS = 8_000;

    /** The most alive comes first. */
    enum Verdict {
        SERVES,
        /** From the wrong network, a healthy API server looks just like one that has crashed. */
        SILENT,
        DOWN
    }

    /** Only the endpoint of a cluster that has a running instance is asked, because another may have it by now. */
    Verdict of(EndpointSpec endpoint, List<Instance> controlPlane) {
        List<Verdict> servers = controlPlane.parallelStream()
                .filter(instance -> instance.state().isAlive())
                .map(instance -> instance.addresses().stream()
                        .filter(address -> address.type().equals("InternalIP"))
                        .findFirst()
                        .map(address -> ask(new EndpointSpec(address.address(), null).url()))
                        .orElse(Verdict.SILENT))
                .toList();
        Verdict verdict = servers.stream().min(Comparator.naturalOrder()).orElse(Verdict.DOWN);
        return verdict == Verdict.SILENT && ask(endpoint.url()) == Verdict.SERVES ? Verdict.SERVES : verdict;
    }

    /** A server that refuses anonymous requests may be perfectly well. */
    Verdict ask(String server) {
        try {
            var connection =
                    (HttpsURLConnection) URI.create(server + "/readyz").toURL().openConnection(route.proxy());
            connection.setSSLSocketFactory(trustingAnyServer());
            connection.setHostnameVerifier(new AnyServer());
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            try {
                return connection.getResponseCode() >= 500 ? Verdict.DOWN : Verdict.SERVES;
            } finally {
                connection.disconnect();
            }
        } catch (IOException e) {
            return Verdict.SILENT;
        }
    }

    private static SSLSocketFactory trustingAnyServer() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {new AnyServer()}, null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java has no TLS", e);
        }
    }

    /** The cluster's CA is not at hand. The request carries no credential, and only the reply's status is read. */
    private static final class AnyServer implements X509TrustManager, HostnameVerifier {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            throw new CertificateException("this is a client");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }

        @Override
        public boolean verify(String host, SSLSession session) {
            return true;
        }
    }
}
