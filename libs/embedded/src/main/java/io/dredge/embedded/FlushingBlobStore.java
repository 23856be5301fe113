package io.dredge.embedded;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.gaul.s3proxy.blobstore.ForwardingBlobStore;
import org.gaul.s3proxy.blobstore.domain.MultipartUpload;
import org.gaul.s3proxy.nio2blob.FilesystemNio2BlobStore;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadResponse;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.CopyObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;

/**
 * S3Proxy's file store, with each object on disk before it is acknowledged. Otherwise a power cut could leave a commit
 * in PostgreSQL whose files are empty.
 */
final class FlushingBlobStore extends ForwardingBlobStore {
    private final Path root;

    FlushingBlobStore(Path root) {
        super(new FilesystemNio2BlobStore(root.toString()));
        this.root = root;
    }

    @Override
    public PutObjectResponse putBlob(PutObjectRequest request, InputStream payload) {
        return flushed(super.putBlob(request, payload), request.bucket(), request.key());
    }

    @Override
    public CopyObjectResponse copyBlob(CopyObjectRequest request) {
        return flushed(super.copyBlob(request), request.destinationBucket(), request.destinationKey());
    }

    @Override
    public CompleteMultipartUploadResponse completeMultipartUpload(
            MultipartUpload upload, CompleteMultipartUploadRequest request) {
        return flushed(super.completeMultipartUpload(upload, request), upload.containerName(), upload.blobName());
    }

    private <T> T flushed(T response, String bucket, String key) {
        Path file = Path.of(root.toString(), bucket, key).normalize();
        try {
            PrivateFiles.flush(file);
            PrivateFiles.flush(file.resolve("..").normalize());
            return response;
        } catch (NoSuchFileException deletedMeanwhile) {
            return response;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
