package io.dredge.iceberg.storage;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.storage.Storage;
import io.dredge.storage.Upload;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** Iceberg's file access on Dredge's storage. */
public final class StorageFileIO implements FileIO {
    private final transient Storage storage;

    public StorageFileIO(Storage storage) {
        this.storage = storage;
    }

    @Override
    public InputFile newInputFile(String location) {
        return new StorageInputFile(storage, location, StorageInputFile.UNKNOWN_LENGTH);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return new StorageInputFile(storage, location, length > 0 ? length : StorageInputFile.UNKNOWN_LENGTH);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new OutputFile() {
            /** Iceberg's file names hold a UUID, so no request is spent on asking whether one is taken. */
            @Override
            public PositionOutputStream create() {
                return createOrOverwrite();
            }

            @Override
            public PositionOutputStream createOrOverwrite() {
                return new UploadStream(storage.create(location));
            }

            @Override
            public String location() {
                return location;
            }

            @Override
            public InputFile toInputFile() {
                return newInputFile(location);
            }
        };
    }

    /** Iceberg calls this for the manifests that it wrote for a commit that was then refused. */
    @Override
    public void deleteFile(String location) {
        storage.delete(List.of(location)).values().forEach(cause -> {
            throw new DredgeException(ErrorCode.STORAGE_FAILED, "Cannot delete " + location + ": " + cause);
        });
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private static final class UploadStream extends PositionOutputStream {
        private static final int BUFFER = 32 << 10;

        private final Upload upload;
        private final OutputStream buffered;
        private long position;
        private boolean closed;

        UploadStream(Upload upload) {
            this.upload = upload;
            buffered = new BufferedOutputStream(upload, BUFFER);
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int value) throws IOException {
            buffered.write(value);
            position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            buffered.write(bytes, offset, length);
            position += length;
        }

        @Override
        public void close() throws IOException {
            if (!closed) {
                closed = true;
                try (upload) {
                    buffered.flush();
                    upload.finish();
                }
            }
        }
    }
}
