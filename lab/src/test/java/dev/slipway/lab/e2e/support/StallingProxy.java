package dev.slipway.lab.e2e.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP proxy on loopback to the lab's API server, whose open connections can fall silent without closing. */
public final class StallingProxy {
    private final URI target = RunningLab.get().url("LAB_API_URL");
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final Set<Socket> stalled = new HashSet<>();
    private boolean cut;

    public StallingProxy(Lab lab) throws IOException {
        threads.execute(this::accept);
        lab.afterwards(this::close);
    }

    public URI url() {
        return URI.create("https://127.0.0.1:" + listener.getLocalPort());
    }

    /** Holds back what the server sends on the connections that are open now. New ones work. */
    public synchronized void stall() {
        stalled.addAll(clients);
    }

    public synchronized void resume() {
        stalled.clear();
        notifyAll();
    }

    /** Ends every connection, and each new one until {@link #mend}. */
    public synchronized void cut() throws IOException {
        cut = true;
        for (Socket client : clients) {
            client.close();
        }
    }

    public synchronized void mend() {
        cut = false;
    }

    private synchronized boolean admit(Socket client) throws IOException {
        if (cut) {
            client.close();
            return false;
        }
        clients.add(client);
        return true;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                if (!admit(client)) {
                    continue;
                }
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target.getPort());
                threads.execute(() -> copy(client, server));
                threads.execute(() -> copy(server, client));
            }
        } catch (IOException closed) {
            threads.shutdownNow();
        }
    }

    private void copy(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[16384];
            for (int size; (size = from.getInputStream().read(buffer)) >= 0; ) {
                awaitFlowing(to);
                to.getOutputStream().write(buffer, 0, size);
            }
        } catch (IOException | InterruptedException ended) {
            clients.remove(to);
        }
    }

    private synchronized void awaitFlowing(Socket socket) throws InterruptedException {
        while (stalled.contains(socket)) {
            wait();
        }
    }

    private void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
