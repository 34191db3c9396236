package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.exceptionfactory.jagged.RecipientStanzaReader;
import com.exceptionfactory.jagged.RecipientStanzaWriter;
import com.exceptionfactory.jagged.framework.stream.StandardDecryptingChannelFactory;
import com.exceptionfactory.jagged.framework.stream.StandardEncryptingChannelFactory;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaReaderFactory;
import com.exceptionfactory.jagged.x25519.X25519RecipientStanzaWriterFactory;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Names;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;

/**
 * Encrypts a cluster's Secrets with age, as a list that {@code kubectl apply} takes. The operator holds only public
 * keys, so it cannot open what it stored. No message here may quote a key.
 */
public final class SealedKeys {
    private SealedKeys() {}

    static byte[] seal(List<Secret> secrets, List<String> recipients) {
        return encrypt(document(secrets).getBytes(UTF_8), recipients);
    }

    static byte[] encrypt(byte[] content, List<String> recipients) {
        var sealed = new ByteArrayOutputStream();
        try (OutputStream out = encrypting(sealed, recipients)) {
            out.write(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sealed.toByteArray();
    }

    /** The file is whole once the returned stream is closed. */
    static OutputStream encrypting(OutputStream sealed, List<String> recipients) throws IOException {
        List<RecipientStanzaWriter> writers =
                recipients.stream().map(text -> writer(text).orElseThrow()).toList();
        try {
            return Channels.newOutputStream(
                    new StandardEncryptingChannelFactory().newEncryptingChannel(Channels.newChannel(sealed), writers));
        } catch (GeneralSecurityException e) {
            throw new BackupException("cannot encrypt to spec.backup.keyRecipients; make a key with age-keygen");
        }
    }

    public static boolean isRecipient(String text) {
        return writer(text).isPresent();
    }

    private static Optional<RecipientStanzaWriter> writer(String recipient) {
        try {
            return Optional.of(X25519RecipientStanzaWriterFactory.newRecipientStanzaWriter(recipient.strip()));
        } catch (GeneralSecurityException | RuntimeException e) {
            return Optional.empty();
        }
    }

    public static byte[] open(byte[] file, String identityFile) {
        List<RecipientStanzaReader> identities = identityFile
                .lines()
                .map(line -> line.replace("\uFEFF", "").strip())
                .filter(line -> line.startsWith("AGE-SECRET-KEY-1"))
                .map(SealedKeys::reader)
                .toList();
        if (identities.isEmpty()) {
            throw new BackupException("the identity file has no line that begins with AGE-SECRET-KEY-1;"
                    + " give the file that age-keygen wrote");
        }
        try (InputStream in = Channels.newInputStream(new StandardDecryptingChannelFactory()
                .newDecryptingChannel(Channels.newChannel(new ByteArrayInputStream(file)), identities))) {
            return in.readAllBytes();
        } catch (GeneralSecurityException | IOException e) {
            throw new BackupException("the identity does not open this backup; its manifest lists those that do");
        }
    }

    private static RecipientStanzaReader reader(String identity) {
        try {
            return X25519RecipientStanzaReaderFactory.newRecipientStanzaReader(identity);
        } catch (GeneralSecurityException | RuntimeException e) {
            throw new BackupException("the key in the identity file is damaged");
        }
    }

    /** Owner references are left out, or another API server would delete the Secrets as garbage. */
    private static String document(List<Secret> secrets) {
        ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
        ArrayNode items = list.putArray("items");
        for (Secret secret : secrets) {
            ObjectNode item = items.addObject().put("apiVersion", "v1").put("kind", "Secret");
            ObjectNode metadata = item.putObject("metadata")
                    .put("name", Names.of(secret))
                    .put("namespace", secret.getMetadata().getNamespace());
            metadata.set("labels", Json.tree(secret.getMetadata().getLabels()));
            Optional.ofNullable(Names.annotation(secret, Names.PARENT))
                    .ifPresent(parent -> metadata.putObject("annotations").put(Names.PARENT, parent));
            item.put("type", requireNonNullElse(secret.getType(), "Opaque")).set("data", Json.tree(secret.getData()));
        }
        return list.toPrettyString() + "\n";
    }
}
