package io.dredge.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dredge.standalone.client.ApiClient;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(name = "api", description = "Call any route, and print the answer as it comes.")
final class ApiCommand extends ClientCommand implements Runnable {
    enum Method {
        GET,
        POST,
        PUT,
        PATCH,
        DELETE
    }

    @Parameters(index = "0", paramLabel = "METHOD", description = "GET, POST, PUT, PATCH or DELETE.")
    Method method = Method.GET;

    @Parameters(index = "1", paramLabel = "PATH", description = "Below /api/v1 and URL-encoded, as in /jobs?size=5.")
    String path = "";

    @Parameters(index = "2", arity = "0..1", paramLabel = "FILE", description = "The body; - for the standard input.")
    @Nullable
    Path body;

    @Option(names = "--type", paramLabel = "TYPE", description = "The body's media type (default: application/json).")
    String type = ApiClient.JSON_TYPE;

    @Override
    public void run() {
        if (method == Method.GET && body != null) {
            throw new ParameterException(spec.commandLine(), "A GET takes no body");
        }
        String route = "/" + path.replaceFirst("^/?(api/v1/)?", "");
        byte[] answer = client().exchange(method.name(), route, type, body == null ? null : InputFiles.read(body));
        out().println(new String(answer, UTF_8));
    }
}
