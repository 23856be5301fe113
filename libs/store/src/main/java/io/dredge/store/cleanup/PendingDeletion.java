package io.dredge.store.cleanup;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * An entry of a deletion list.
 *
 * @param location canonical
 * @param version the id of one old version of an object; empty for the file itself
 */
public record PendingDeletion(String location, String version, long bytes) {
    public PendingDeletion(String location, long bytes) {
        this(location, "", bytes);
    }

    public boolean isOldVersion() {
        return !version.isEmpty();
    }

    /** A location is stored without what it shares with the one before, which is most of it. */
    static byte[] pack(List<PendingDeletion> files) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(packed))) {
            out.writeInt(files.size());
            String last = "";
            for (PendingDeletion file : files) {
                int shared = sharedLength(last, file.location);
                out.writeInt(shared);
                out.writeUTF(file.location.substring(shared));
                out.writeUTF(file.version);
                out.writeLong(file.bytes);
                last = file.location;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }

    static List<PendingDeletion> unpack(byte[] packed) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(packed))) {
            List<PendingDeletion> files = new ArrayList<>();
            String last = "";
            for (int left = in.readInt(); left > 0; left--) {
                last = last.substring(0, in.readInt()) + in.readUTF();
                files.add(new PendingDeletion(last, in.readUTF(), in.readLong()));
            }
            return files;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int sharedLength(String first, String second) {
        int most = Math.min(first.length(), second.length());
        int shared = 0;
        while (shared < most && first.charAt(shared) == second.charAt(shared)) {
            shared++;
        }
        return shared;
    }
}
