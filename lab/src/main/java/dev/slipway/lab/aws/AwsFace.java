package dev.slipway.lab.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.slipway.lab.core.Cloud;
import dev.slipway.lab.core.Instance;
import dev.slipway.lab.fault.CallGate;
import dev.slipway.lab.fault.RateLimit;
import dev.slipway.lab.fault.Sent;
import dev.slipway.lab.http.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Takes every AWS call on one address, and tells the services apart by the signature's scope. */
public final class AwsFace implements HttpHandler {
    private final Cloud cloud;
    private final CallGate gate;
    private final Ec2 ec2;
    private final Sqs sqs;
    private final S3Face s3;
    private final AccountSettings account = new AccountSettings();
    private final Authorizer authorizer;
    private final Map<String, Service> services;

    public AwsFace(Cloud cloud, Catalog catalog, CallGate gate, InstantSource clock, Path bucketDir) {
        this.s3 = new S3Face(bucketDir, gate, clock);
        this.cloud = cloud;
        this.gate = gate;
        this.ec2 = new Ec2(cloud, catalog, account, clock);
        this.authorizer = new Authorizer(cloud, account);
        this.sqs = new Sqs(clock);
        this.services = Map.of(
                "ec2",
                ec2,
                "sts",
                new Sts(account),
                "iam",
                new Iam(account),
                "servicequotas",
                new Quotas(account),
                "ssm",
                new Ssm(catalog),
                "sqs",
                sqs,
                "elasticloadbalancing",
                new TargetGroups(cloud, account, clock));
        cloud.onWarning(instance -> {
            if (instance.launch().placement().cloud().equals(Catalog.CLOUD)) {
                sqs.warn(instance);
            }
        });
    }

    public Set<String> actions() {
        Set<String> actions = new TreeSet<>(ec2.actions());
        actions.addAll(List.of(Sts.ACTION, Sts.ASSUME_ROLE, Ssm.ACTION, Quotas.ACTION));
        actions.addAll(Iam.ACTIONS);
        actions.addAll(BalancerSettings.ACTIONS);
        actions.add("RunInstances" + Ec2.DRY_RUN);
        actions.addAll(S3Face.ACTIONS);
        actions.addAll(Sqs.ACTIONS);
        actions.addAll(TargetGroups.ACTIONS);
        return actions;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        String requestId = UUID.randomUUID().toString();
        // Closing an exchange that has sent nothing drops the connection.
        try (exchange) {
            if (exchange.getRequestURI().getPath().equals(AccountSettings.PATH)) {
                account.answer(exchange.getRequestBody().readAllBytes()).send(exchange);
                return;
            }
            if (S3Face.takes(exchange)) {
                s3.handle(exchange);
                return;
            }
            Optional<Reply> reply = answer(exchange, requestId);
            if (reply.isPresent()) {
                reply.get().with("x-amzn-RequestId", requestId).send(exchange);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Optional<Reply> answer(HttpExchange exchange, String requestId) throws IOException, InterruptedException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Optional<Caller> caller = Caller.of(exchange.getRequestHeaders().getFirst("Authorization"));
        Service service = caller.map(known -> services.get(known.service())).orElse(null);
        if (service == null) {
            return Optional.of(ec2.refuse(
                    new AwsError("AuthFailure", "AWS was not able to validate the provided access credentials"),
                    requestId));
        }
        String target = exchange.getRequestHeaders().getFirst("X-Amz-Target");
        try {
            Query query = target == null ? Query.parse(body) : Query.parseJson(target, body);
            var call = new AwsCall(authorizer, service, caller.get(), query, body, machinesIn(query), requestId);
            gate.noteArrival(exchange.getRemoteAddress().getAddress().getHostAddress(), call.action());
            return gate.pass(call);
        } catch (AwsError error) {
            return Optional.of(service.refuse(error, requestId));
        }
    }

    private List<String> machinesIn(Query query) {
        List<String> ids = new ArrayList<>(query.strings("InstanceId"));
        ids.addAll(query.strings("ResourceId"));
        query.get("InstanceId").ifPresent(ids::add);
        query.structures("Targets.member").forEach(target -> target.get("Id").ifPresent(ids::add));
        Set<String> machines = new TreeSet<>();
        for (Query filter : query.structures("Filter")) {
            String name = filter.get("Name").orElse("");
            if (name.equals("instance-id")) {
                ids.addAll(filter.strings("Value"));
            } else if (name.equals("tag:" + Catalog.MACHINE_TAG)) {
                machines.addAll(filter.strings("Value"));
            }
        }
        ids.forEach(id -> cloud.find(id).map(Instance::machine).ifPresent(machines::add));
        query.structures("TagSpecification").stream()
                .flatMap(specification -> specification.structures("Tag").stream())
                .filter(tag -> tag.get("Key").orElse("").equals(Catalog.MACHINE_TAG))
                .forEach(tag -> tag.get("Value").ifPresent(machines::add));
        return List.copyOf(machines);
    }

    private record AwsCall(
            Authorizer authorizer,
            Service service,
            Caller caller,
            Query query,
            String body,
            List<String> machines,
            String requestId)
            implements CallGate.Call<Reply> {
        @Override
        public String account() {
            return caller.account();
        }

        @Override
        public String action() {
            return query.get("Action").orElse("") + (query.flag("DryRun", false) ? Ec2.DRY_RUN : "");
        }

        @Override
        public Optional<Sent> sent() {
            return Optional.of(new Sent(caller.service(), query.get("Action").orElse(""), Map.of(), body));
        }

        @Override
        public RateLimit rateLimit() {
            if (action().equals("RunInstances")) {
                return new RateLimit(5, 2);
            }
            return action().startsWith("Describe") || action().startsWith("Get")
                    ? new RateLimit(100, 20)
                    : new RateLimit(100, 5);
        }

        @Override
        public Reply perform() {
            try {
                authorizer.authorize(caller, query);
                return service.perform(caller, query, requestId);
            } catch (AwsError error) {
                return service.refuse(error, requestId);
            }
        }

        @Override
        public Reply throttled() {
            return service.refuse(service.throttled(), requestId);
        }

        @Override
        public Reply failed(String code, @Nullable Integer status) {
            return service.refuse(
                    new AwsError(
                            code,
                            "The lab injected " + code + ".",
                            requireNonNullElse(status, AwsError.usualStatus(code))),
                    requestId);
        }
    }
}
