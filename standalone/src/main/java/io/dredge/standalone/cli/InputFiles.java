package io.dredge.standalone.cli;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.units.DataSize;
import io.dredge.store.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Files that users name on the command line. {@code -} is the standard input. */
final class InputFiles {
    private static final DataSize LARGEST = DataSize.megabytes(256);

    private InputFiles() {}

    static byte[] read(Path file) {
        try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            byte[] content = in.readNBytes((int) LARGEST.bytes() + 1);
            if (content.length > LARGEST.bytes()) {
                throw new DredgeException(ErrorCode.TOO_LARGE, file + " is larger than the limit of " + LARGEST);
            }
            return content;
        } catch (NoSuchFileException e) {
            throw new DredgeException(ErrorCode.FILE_NOT_FOUND, "There is no file " + file, e);
        } catch (IOException e) {
            String cause = e instanceof AccessDeniedException ? "Permission denied" : e.getMessage();
            throw new DredgeException(ErrorCode.INVALID_OPTION, "Cannot read " + file + ": " + cause, e);
        }
    }

    static JsonNode json(Path file) {
        try {
            return Json.MAPPER.readTree(read(file));
        } catch (JacksonException e) {
            String where =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new DredgeException(ErrorCode.MALFORMED_JSON, file + " is not valid JSON" + where, e);
        }
    }
}
