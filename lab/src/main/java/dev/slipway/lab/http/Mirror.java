package dev.slipway.lab.http;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Serves the files under one directory, in place of the sites that machines download from. */
public final class Mirror implements HttpHandler {
    public static final String PREFIX = "/mirror/";
    private final Path root;

    public Mirror(Path root) {
        this.root = root.toAbsolutePath().normalize();
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        Path file = root.resolve(exchange.getRequestURI().getPath().substring(PREFIX.length()))
                .normalize();
        if (!file.startsWith(root) || !Files.isRegularFile(file)) {
            Reply.text(404, "Not Found\n").send(exchange);
            return;
        }
        try (exchange) {
            boolean head = exchange.getRequestMethod().equals("HEAD");
            exchange.getResponseHeaders().set("Content-Type", contentType(file));
            exchange.sendResponseHeaders(200, head ? -1 : Files.size(file));
            if (!head) {
                Files.copy(file, exchange.getResponseBody());
            }
        }
    }

    /** The files under v2 are a container registry, whose clients tell a manifest by its type. */
    private String contentType(Path file) {
        return root.relativize(file).toString().matches("v2/.+/manifests/[^/]+")
                ? "application/vnd.oci.image.manifest.v1+json"
                : "application/octet-stream";
    }
}
