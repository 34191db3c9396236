package dev.slipway.lab.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import dev.slipway.lab.fault.CallGate;
import dev.slipway.lab.fault.RateLimit;
import dev.slipway.lab.http.Form;
import dev.slipway.lab.http.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** S3's REST protocol, with the bucket in the path. A signature counts by its form and its expiry, as for EC2. */
final class S3Face {
    static final Set<String> ACTIONS = Set.of(
            "ListObjectsV2",
            "ListMultipartUploads",
            "GetObject",
            "PutObject",
            "DeleteObject",
            "CreateMultipartUpload",
            "UploadPart",
            "CompleteMultipartUpload",
            "AbortMultipartUpload");

    private static final DateTimeFormatter SIGNED_AT = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssX", Locale.ROOT);

    private final Bucket bucket;
    private final CallGate gate;
    private final InstantSource clock;

    private interface Response {
        void send(HttpExchange exchange) throws IOException;
    }

    S3Face(Path directory, CallGate gate, InstantSource clock) {
        this.bucket = new Bucket(directory);
        this.gate = gate;
        this.clock = clock;
    }

    /** EC2 and its kin are all served at the root. */
    static boolean takes(HttpExchange exchange) {
        return !exchange.getRequestURI().getPath().equals("/");
    }

    void handle(HttpExchange exchange) throws IOException, InterruptedException {
        var call = new S3Call(exchange, exchange.getRequestBody().readAllBytes());
        Optional<Response> response;
        try {
            call.authorize();
            response = gate.pass(call);
        } catch (AwsError error) {
            response = Optional.of(refusal(error));
        }
        if (response.isPresent()) {
            response.get().send(exchange);
        }
    }

    private static Response refusal(AwsError error) {
        var xml = new Xml();
        xml.group("Error", () -> xml.put("Code", error.code()).put("Message", error.text()));
        return Reply.of(error.status(), "application/xml", xml.toString())::send;
    }

    private static Response document(String root, Consumer<Xml> content) {
        var xml = new Xml();
        xml.root(root, "http://s3.amazonaws.com/doc/2006-03-01/", () -> content.accept(xml));
        return Reply.of(200, "application/xml", xml.toString())::send;
    }

    private static Response tagged(String eTag) {
        return new Reply(200, Map.of("ETag", eTag), "")::send;
    }

    private static Response noContent() {
        return new Reply(204, Map.of(), "")::send;
    }

    private final class S3Call implements CallGate.Call<Response> {
        private static final int PAGE = 1000;
        private static final Pattern PART = Pattern.compile("<ETag>(?:\"|&quot;)([0-9a-f]+)");

        private final HttpExchange exchange;
        private final byte[] body;
        private final String bucketName;
        private final String key;
        private final Map<String, String> query;

        S3Call(HttpExchange exchange, byte[] body) {
            this.exchange = exchange;
            this.body = body;
            String[] path = exchange.getRequestURI().getPath().split("/", 3);
            bucketName = path[1];
            key = path.length > 2 ? path[2] : "";
            query = Form.parse(exchange.getRequestURI().getRawQuery());
        }

        void authorize() {
            if (parameter("X-Amz-Signature").matches("[0-9a-f]{64}")) {
                Instant signedAt = SIGNED_AT.parse(parameter("X-Amz-Date"), Instant::from);
                if (clock.instant().isAfter(signedAt.plusSeconds(Long.parseLong(parameter("X-Amz-Expires"))))) {
                    throw new AwsError("AccessDenied", "Request has expired");
                }
            } else if (Caller.of(exchange.getRequestHeaders().getFirst("Authorization"))
                    .filter(caller ->
                            caller.service().equals("s3") && caller.account().equals(account()))
                    .isEmpty()) {
                throw new AwsError("AccessDenied", "Access Denied");
            }
        }

        @Override
        public String action() {
            boolean multipart = query.containsKey("uploadId");
            return switch (exchange.getRequestMethod()) {
                case "GET" ->
                    !key.isEmpty()
                            ? "GetObject"
                            : query.containsKey("uploads") ? "ListMultipartUploads" : "ListObjectsV2";
                case "PUT" -> multipart ? "UploadPart" : "PutObject";
                case "POST" -> multipart ? "CompleteMultipartUpload" : "CreateMultipartUpload";
                case "DELETE" -> multipart ? "AbortMultipartUpload" : "DeleteObject";
                default -> exchange.getRequestMethod();
            };
        }

        @Override
        public Response perform() {
            try {
                if (!bucketName.equals(Bucket.NAME)) {
                    throw new AwsError("NoSuchBucket", "The specified bucket does not exist", 404);
                }
                checkDigest();
                return answer();
            } catch (AwsError error) {
                return refusal(error);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private Response answer() throws IOException {
            String upload = parameter("uploadId");
            return switch (action()) {
                case "ListObjectsV2" -> listObjects();
                case "ListMultipartUploads" -> listUploads();
                case "GetObject" -> download(bucket.file(key));
                case "PutObject" -> tagged(bucket.put(key, body));
                case "UploadPart" -> tagged(bucket.putPart(upload, Integer.parseInt(parameter("partNumber")), body));
                case "CreateMultipartUpload" -> {
                    String id = bucket.begin(key);
                    yield document("InitiateMultipartUploadResult", xml -> xml.put("UploadId", id));
                }
                case "CompleteMultipartUpload" -> {
                    bucket.complete(
                            upload,
                            PART.matcher(new String(body, UTF_8))
                                    .results()
                                    .map(part -> '"' + part.group(1) + '"')
                                    .toList());
                    yield document("CompleteMultipartUploadResult", xml -> xml.put("Key", key));
                }
                case "AbortMultipartUpload" -> {
                    bucket.abort(upload);
                    yield noContent();
                }
                case "DeleteObject" -> {
                    bucket.delete(key);
                    yield noContent();
                }
                default -> throw new AwsError("NotImplemented", "The lab does not serve " + action(), 501);
            };
        }

        private void checkDigest() {
            String claimed = exchange.getRequestHeaders().getFirst("Content-MD5");
            if (claimed != null && !claimed.equals(Base64.getEncoder().encodeToString(Bucket.md5(body)))) {
                throw new AwsError("BadDigest", "The Content-MD5 you specified did not match what we received.");
            }
        }

        private Response listObjects() {
            List<String> keys = bucket.keys(parameter("prefix"), parameter("continuation-token"));
            boolean more = keys.size() > PAGE;
            return document("ListBucketResult", xml -> {
                xml.put("IsTruncated", more).put("NextContinuationToken", more ? keys.get(PAGE - 1) : null);
                keys.stream().limit(PAGE).forEach(each -> xml.group("Contents", () -> xml.put("Key", each)));
            });
        }

        private Response listUploads() {
            return document("ListMultipartUploadsResult", xml -> {
                xml.put("IsTruncated", false);
                bucket.uploads(parameter("prefix"))
                        .forEach((id, each) ->
                                xml.group("Upload", () -> xml.put("Key", each).put("UploadId", id)));
            });
        }

        private static Response download(Path file) {
            return reply -> {
                reply.sendResponseHeaders(200, Files.size(file) == 0 ? -1 : Files.size(file));
                Files.copy(file, reply.getResponseBody());
            };
        }

        private String parameter(String name) {
            return query.getOrDefault(name, "");
        }

        @Override
        public String account() {
            return Catalog.ACCOUNT;
        }

        @Override
        public List<String> machines() {
            return List.of();
        }

        @Override
        public RateLimit rateLimit() {
            return new RateLimit(3500, 3500);
        }

        @Override
        public Response throttled() {
            return refusal(new AwsError("SlowDown", "Please reduce your request rate.", 503));
        }

        @Override
        public Response failed(String code, @Nullable Integer status) {
            return refusal(new AwsError(
                    code, "The lab injected " + code + ".", requireNonNullElse(status, AwsError.usualStatus(code))));
        }
    }
}
