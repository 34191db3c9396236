package dev.slipway.cloud.hosts.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.Formats;
import dev.slipway.api.HostSpec;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.hosts.Shell;
import dev.slipway.cloud.hosts.ShellException;
import dev.slipway.route.JumpHost;
import dev.slipway.route.Route;
import dev.slipway.route.Tunnel;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.function.Function;
import org.apache.sshd.client.channel.ClientChannel;
import org.apache.sshd.client.channel.ClientChannelEvent;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.common.SshConstants;
import org.apache.sshd.common.channel.exception.SshChannelOpenException;
import org.apache.sshd.common.util.net.SshdSocketAddress;

/** Logs in afresh for each script, so no connection is kept, and an edited Host or Secret applies at once. */
public record SshShell(HostSpec host, ClientKeys keys, Route route) implements Shell {
    private static final String END = "#slipway-script-ends";
    private static final String USING_SUDO = "slipway-uses-sudo";

    /** A script whose end has not arrived is not run. It is kept in memory, since the disk may be full. */
    private static final String READ_AND_RUN = "echo " + ScriptOutput.STARTED + "; export LC_ALL=C SSH_CONNECTION=$1;"
            + " shift; slipway_script=$(cat); [ \"${slipway_script: -" + END.length() + "}\" = \"" + END
            + "\" ] || exit 1;"
            + " echo " + ScriptOutput.STARTED + " >&2; eval \"$slipway_script\" </dev/null";

    /** The login shell may be csh or fish, so the quoted words hold no quote, backslash, line end or exclamation mark. */
    static final String COMMAND = "/bin/sh -c 'PATH=$PATH:/usr/sbin:/usr/bin:/sbin:/bin;"
            + " set -- bash -c \"$1\" slipway \"$SSH_CONNECTION\"; [ \"$(id -u)\" = 0 ] && exec \"$@\";"
            + " echo " + USING_SUDO + " >&2; exec sudo -n \"$@\"' sh '" + READ_AND_RUN + "'";

    public static Function<HostSpec, Shell> with(CloudSecret secret, Route route) {
        ClientKeys keys = new ClientKeys(secret);
        return host -> new SshShell(host, keys, route);
    }

    @Override
    public Result run(String script, Duration limit) {
        Hop server = Hop.toServer(host);
        HostSpec.JumpHost jump = host.ssh().jumpHost();
        if (jump == null && route.proxyAddress().isPresent()) {
            try (var tunnel =
                    new Tunnel(route.connect(host.address(), host.ssh().portOrDefault(), Hop.TIMEOUT))) {
                return run(server, tunnel.address(), script, limit);
            } catch (IOException e) {
                throw server.unreachable("accepts no connection (" + e.getMessage() + ")");
            }
        }
        if (jump == null) {
            return run(server, new InetSocketAddress(host.address(), host.ssh().portOrDefault()), script, limit);
        }
        Hop first = Hop.toJumpHost(host.ssh(), jump);
        ClientSession through = first.logIn(new InetSocketAddress(jump.address(), jump.portOrDefault()), keys);
        var target = new SshdSocketAddress(host.address(), host.ssh().portOrDefault());
        var anyLocalPort =
                new SshdSocketAddress(InetAddress.getLoopbackAddress().getHostAddress(), 0);
        try (var tunnel = through.createLocalPortForwardingTracker(anyLocalPort, target)) {
            return run(server, tunnel.getBoundAddress().toInetSocketAddress(), script, limit);
        } catch (ShellException e) {
            throw e.isUnreachable() && forbidsForwarding(through, target)
                    ? new ShellException(
                            "JumpHostRefused",
                            first + " may not forward to " + server + "; " + JumpHost.ALLOW_FORWARDING)
                    : e;
        } catch (IOException | IllegalStateException e) {
            throw first.unreachable("dropped the connection");
        } finally {
            through.close(true);
        }
    }

    /** A forwarded port only closes, whatever the cause, so this asks again in a way that shows the answer. */
    private static boolean forbidsForwarding(ClientSession jump, SshdSocketAddress target) {
        try {
            jump.createDirectTcpipChannel(SshdSocketAddress.LOCALHOST_ADDRESS, target)
                    .open()
                    .verify(Duration.ofSeconds(2));
            return false;
        } catch (IOException | IllegalStateException e) {
            return e.getCause() instanceof SshChannelOpenException refusal
                    && refusal.getReasonCode() == SshConstants.SSH_OPEN_ADMINISTRATIVELY_PROHIBITED;
        }
    }

    private Result run(Hop server, InetSocketAddress address, String script, Duration limit) {
        ScriptOutput output = new ScriptOutput();
        ScriptOutput errors = new ScriptOutput();
        ClientSession session = server.logIn(address, keys);
        try {
            ClientChannel channel = session.createExecChannel(COMMAND);
            channel.setIn(new ByteArrayInputStream((script + "\n" + END).getBytes(UTF_8)));
            channel.setOut(output);
            channel.setErr(errors);
            channel.open().verify(Hop.TIMEOUT);
            boolean late =
                    channel.waitFor(Set.of(ClientChannelEvent.CLOSED), limit).contains(ClientChannelEvent.TIMEOUT);
            Integer status = channel.getExitStatus();
            if (late || status == null) {
                throw server.unreachable(
                        late ? "did not finish a command in " + Formats.describe(limit) : "dropped the connection");
            }
            if (!output.scriptStarted()) {
                throw notStarted(server, output.text(), errors.text());
            }
            if (!errors.scriptStarted()) {
                throw server.unreachable("did not receive a whole command");
            }
            return new Result(status, output.text(), errors.text());
        } catch (IOException | IllegalStateException e) {
            throw server.unreachable("dropped the connection");
        } finally {
            session.close(true);
        }
    }

    private ShellException notStarted(Hop server, String output, String errors) {
        String user = host.ssh().userOrDefault();
        int sudo = errors.indexOf(USING_SUDO);
        if (sudo < 0) {
            return new ShellException(
                    ShellException.LOGIN_REFUSED,
                    server + " let the user " + user + " in, but did not run bash (" + lastLine(output + "\n" + errors)
                            + "); install bash, and use an account that has a shell and no forced command");
        }
        String said = lastLine(errors.substring(sudo + USING_SUDO.length()));
        String cure = said.contains("must have a tty")
                ? "add the line 'Defaults:" + user + " !requiretty' to /etc/sudoers.d/slipway"
                : said.contains("not found")
                        ? "install sudo and bash"
                        : "add the line '" + user + " ALL=(root) NOPASSWD: ALL' to /etc/sudoers.d/slipway";
        return new ShellException(
                "SudoRefused",
                "the user " + user + " cannot become root on " + server + " (" + said + "); " + cure
                        + ", or set spec.ssh.user to root");
    }

    private static String lastLine(String text) {
        String line = text.strip().lines().reduce("it printed nothing", (earlier, later) -> later);
        return Formats.shorten(line.replaceAll("[^ -~]", "?"), 200);
    }
}
