package io.dredge.standalone.cli;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands about who may do what. */
final class AccessCommands {
    private static final String GRANT = "A role within a catalog, a namespace or *, as in operator=lake.sales.";

    private AccessCommands() {}

    @Command(name = "me", description = "Show whom the token belongs to, and their grants.")
    static final class Me extends ClientCommand implements Runnable {
        @Override
        public void run() {
            print(api("/me").get());
        }
    }

    @Command(name = "tokens", description = "List API tokens; create or revoke one.")
    static final class Tokens extends ClientCommand implements Runnable {
        @Override
        public void run() {
            printList(api("/tokens").get(), "name", "by=createdBy", "created=createdAt", "expires=expiresAt");
        }

        @Command(description = "Create a token and print it. It is never shown again.")
        void create(
                @Parameters(index = "0", paramLabel = "NAME") String name,
                @Parameters(index = "1..*", arity = "1..*", paramLabel = "ROLE=SCOPE", description = GRANT)
                        List<String> grants,
                @Option(names = "--expires-in", paramLabel = "AGE", description = "As in 90d.") @Nullable
                        String expiresIn) {
            record NewToken(
                    String name,
                    List<Map<String, String>> grants,
                    @Nullable String expiresIn) {}
            print(
                    api("/tokens").post(new NewToken(name, parse(grants), expiresIn)),
                    issued -> List.of(issued.path("token").asString()));
        }

        @Command(description = "Revoke a token.")
        void revoke(@Parameters(paramLabel = "NAME") String name) {
            print(api("/tokens/%s", name).delete());
        }
    }

    @Command(name = "grants", description = "List grants, or set someone's.")
    static final class Grants extends ClientCommand implements Runnable {
        @Override
        public void run() {
            printList(api("/grants").get(), "subject", "role", "scope");
        }

        @Command(description = "Replace a subject's grants. With none, the subject can do nothing.")
        void set(
                @Parameters(index = "0", paramLabel = "SUBJECT", description = "token:NAME, user:SUB or group:NAME.")
                        String subject,
                @Parameters(index = "1..*", arity = "0..*", paramLabel = "ROLE=SCOPE", description = GRANT) @Nullable
                        List<String> grants) {
            print(api("/grants").put(Map.of("subject", subject, "grants", parse(grants == null ? List.of() : grants))));
        }
    }

    private static List<Map<String, String>> parse(List<String> grants) {
        return KeyValueArguments.of(grants, "role", "scope");
    }
}
