package io.dredge.core.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.dredge.core.erasure.DeclarationEditor.NamedLink;
import io.dredge.core.erasure.PrivacyDeclaration.Link;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FollowedDeclarationTest {
    private final List<List<LeafColumn>> schemas = new ArrayList<>();
    private PrivacyDeclaration stored = PrivacyDeclaration.NONE;

    @Test
    void identitiesLinksAndBlanksFollowBothTheColumnAndItsName() {
        schema("1=email", "2=customer", "3=name", "4=email_new");
        declare(Map.of("email", List.of("email"), "customer", List.of("customer")));
        change(declarer -> declarer.withLinks(List.of(new NamedLink("email", null, "customer", null))));
        change(declarer -> declarer.withBlanked(List.of("name")));
        schema("2=customer", "3=old_name", "4=email_new");
        schema("2=customer", "3=old_name", "4=Email", "5=name");

        assertThat(follow().doubts()).isEmpty();
        assertThat(stored.identities().get("email")).containsExactly("1", "4");
        assertThat(stored.blanked()).containsExactly("3", "5");
        assertThat(stored.links())
                .containsExactly(new Link("email", "1", "customer", "2"), new Link("email", "4", "customer", "2"));
    }

    @Test
    void aStructThatIsBlankedCoversFieldsThatAreAddedLaterUnderAnyName() {
        schema("1=email", "2=home.city");
        declare(Map.of("email", List.of("email")));
        change(declarer -> declarer.withBlanked(List.of("home")));
        schema("1=email", "2=address.city");
        schema("1=email", "2=address.city", "3=address.street", "4=addressee");

        assertThat(follow().declaration().blanked()).containsExactly("2", "3");
    }

    @Test
    void namesFromBeforeTheDeclarationOrFromTheMiddleOfASwapLeadNowhere() {
        schema("1=id", "2=customer", "3=amount");
        schema("1=id", "2=order", "3=amount");
        schema("1=customer", "2=order", "3=amount");
        declare(Map.of("customer", List.of("customer")));
        schema("1=tmp", "2=order", "3=amount", "4=id");
        schema("1=buyer", "2=order", "3=tmp", "4=id");
        schema("1=buyer", "2=order", "4=id", "3=sum");
        schema("1=buyer", "2=order", "3=sum");
        schema("1=id", "2=order", "3=sum");

        assertThat(follow().doubts()).isEmpty();
        assertThat(stored.identityColumns()).containsExactly("1");
    }

    @Test
    void aSwapIsFollowedForAddressesAndBlocksWhereItCouldEraseSomeoneElse() {
        schema("1=email", "2=note", "3=customer", "4=amount", "5=buyer", "6=seller");
        declare(Map.of(
                "email", List.of("email"),
                "customer", List.of("customer"),
                "buyer", List.of("buyer"),
                "seller", List.of("seller")));
        schema("1=note", "2=email", "3=amount", "4=customer", "5=seller", "6=buyer");

        FollowedDeclaration followed = follow();

        assertThat(followed.doubts()).containsOnlyKeys("customer", "buyer", "seller");
        assertThat(followed.declaration().identities().get("email")).containsExactly("1", "2");
        declare(Map.of("customer", List.of("amount")));
        assertThat(follow().doubts()).isEmpty();
        assertThat(stored.identityColumns()).containsExactly("3");
    }

    @Test
    void aLinkBlocksWhenItsNamePassesToAnotherPersonsColumn() {
        schema("1=email", "2=referrer", "3=customer");
        declare(Map.of("email", List.of("email", "referrer"), "customer", List.of("customer")));
        change(declarer -> declarer.withLinks(List.of(new NamedLink("email", "email", "customer", null))));
        schema("1=referrer", "2=email", "3=customer");

        assertThat(follow().obstacle(Set.of("email")).orElseThrow()).contains("link");
    }

    @Test
    void aDeclaredNameThatCannotBeSearchedBlocksUntilTheOwnerDeclaresAgain() {
        for (String successor : List.of("3=email!", "3=email.address", "3=mail")) {
            schemas.clear();
            stored = PrivacyDeclaration.NONE;
            schema("1=email", "2=other");
            declare(Map.of("email", List.of("email")));
            schema(successor, "2=other");

            assertThat(follow().doubts()).as(successor).containsOnlyKeys("email");
            declare(Map.of("email", List.of("other")));
            assertThat(follow().doubts()).as(successor).isEmpty();
            assertThat(stored.identityColumns()).containsExactly("1", "2");
        }
    }

    @Test
    void aDropBlocksOnlyIfTheTableForgotItBeforeItWasSeen() {
        schema("1=email", "2=other");
        declare(Map.of("email", List.of("email")));
        PrivacyDeclaration unseen = stored;
        schema("2=other");
        follow();
        forgetOldSchemas();

        assertThat(follow().doubts()).isEmpty();
        assertThat(new DeclarationEditor(columns(), stored).labelsOf(List.of("1")))
                .containsExactly("email (dropped)");
        assertThat(new FollowedDeclaration(unseen, columns()).doubts()).containsOnlyKeys("email");
    }

    @Test
    void aDeclarationWithoutNamesTakesThemFromTheSchemaUnlessThatIsAmbiguous() {
        schema("1=email", "2=id");
        schema("2=customer");
        schema("3=email", "2=customer", "4=id");
        stored = new PrivacyDeclaration(Map.of("email", List.of("1"), "customer", List.of("2")), List.of(), List.of());

        FollowedDeclaration followed = follow();

        assertThat(followed.declaration().identities())
                .isEqualTo(Map.of("email", List.of("1", "3"), "customer", List.of("2")));
        assertThat(followed.doubts()).containsOnlyKeys("customer");
    }

    @Test
    void everyColumnThatEverHadTheDeclaredNameStaysDeclaredThroughRandomChanges() {
        List<String> names = List.of("email", "a", "b", "c");
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            schemas.clear();
            stored = PrivacyDeclaration.NONE;
            List<String> now = new ArrayList<>(List.of("0=email", "1=a"));
            schema(now.toArray(String[]::new));
            declare(Map.of("email", List.of("email")));
            Set<String> expected = new HashSet<>(Set.of("0"));
            for (int step = 2; step < 14; step++) {
                String name = names.get(random.nextInt(names.size()));
                if (!now.removeIf(column -> column.endsWith("=" + name))) {
                    boolean renames = !now.isEmpty() && random.nextBoolean();
                    String id = renames ? now.remove(random.nextInt(now.size())).split("=", -1)[0] : "" + step;
                    now.add(id + "=" + name);
                    if (name.equals("email")) {
                        expected.add(id);
                    }
                }
                schema(now.toArray(String[]::new));
                if (random.nextBoolean()) {
                    assertThat(follow().doubts()).as("seed " + seed).isEmpty();
                    if (random.nextBoolean()) {
                        forgetOldSchemas();
                    }
                }
            }
            assertThat(follow().declaration().identityColumns())
                    .as("seed " + seed)
                    .containsAll(expected);
        }
    }

    /** Each column is {@code id=name}, with an exclamation mark if its type cannot hold an identifier. */
    private void schema(String... columns) {
        schemas.add(
                0,
                Stream.of(columns)
                        .map(column -> column.split("[=!]", -1))
                        .map(parts -> LeafColumn.of(parts[0], parts[1], parts.length == 2, true))
                        .toList());
    }

    private void forgetOldSchemas() {
        schemas.subList(1, schemas.size()).clear();
    }

    private List<LeafColumn> columns() {
        return LeafColumn.across(schemas);
    }

    private FollowedDeclaration follow() {
        FollowedDeclaration followed = new FollowedDeclaration(stored, columns());
        if (followed.doubts().isEmpty()) {
            stored = followed.declaration();
        }
        return followed;
    }

    private void declare(Map<String, List<String>> identities) {
        change(declarer -> declarer.withIdentities(identities));
    }

    private void change(Function<DeclarationEditor, PrivacyDeclaration> change) {
        stored = change.apply(new DeclarationEditor(columns(), follow().declaration()));
    }
}
