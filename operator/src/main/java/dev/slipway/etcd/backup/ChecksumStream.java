package dev.slipway.etcd.backup;

import dev.slipway.pki.Digests;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.util.HexFormat;

/** Takes the size and SHA-256 of what streams past. */
final class ChecksumStream extends DigestOutputStream {
    private long size;

    ChecksumStream(OutputStream next) {
        super(next, Digests.newSha256());
    }

    @Override
    public void write(int oneByte) throws IOException {
        super.write(oneByte);
        size++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        super.write(bytes, offset, length);
        size += length;
    }

    Manifest.Checksum finish() {
        return new Manifest.Checksum(size, HexFormat.of().formatHex(digest.digest()));
    }
}
