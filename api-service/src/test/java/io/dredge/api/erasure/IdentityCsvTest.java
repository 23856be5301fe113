package io.dredge.api.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.erasure.IdentityFormat;
import io.dredge.core.erasure.PhoneNumbers;
import io.dredge.core.erasure.state.NamedIdentity;
import io.dredge.store.erasure.ErasureRequestStore;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdentityCsvTest {
    private static final Set<String> DECLARED = new TreeSet<>(Set.of("email", "customer_id"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "type,value\nemail,zoë@example.com\ncustomer_id,0042\n",
                "\uFEFFType;Value;;\r\nE-Mail; Zoë@Example.com ;;\r\n;;;\r\n\r\nCustomer ID;\"=\"\"0042\"\"\";;",
                "sep=;\r\nvalue;type\r\nzoë@example.com;email\r\n'0042;customer_id\r\n",
                "Email address\tcustomer_id\rzoë@example.com\u00a0\t0042\r",
                "Requests, March\n\n,Name,Email,Customer-ID\n,\"Last,\nFirst\",zoë@example.com,\n,Other,,0042\n",
                "\uFEFF\"EMAIL\"|\"Customer\nID\"\n\nmailto:zoë@example.com|0042",
                "Street, number, town;Email;Customer ID\nHigh St, 1, Bath, UK;Zoë <zoë@example.com>;0042\n"
            })
    void aSheetGivesTheSameIdentitiesHoweverItWasSaved(String sheet) {
        assertThat(read(sheet.getBytes(UTF_8))).containsExactly("email zoë@example.com", "customer_id 0042");
    }

    @ParameterizedTest
    @CsvSource({"UTF-16, UTF-16, 1", "x-UTF-16LE-BOM, UTF-16, 1", "windows-1252, windows-1252, 2"})
    void anotherEncodingIsReadOnlyIfItIsStated(Charset saved, Charset stated, int line) {
        byte[] sheet = "email\r\nzoë@example.com\r\n".getBytes(saved);
        assertThatThrownBy(() -> read(sheet)).hasMessageContainingAll("line " + line, "not text in UTF-8", "charset");
        assertThat(texts(IdentityCsv.read(sheet, stated, null, DECLARED, PhoneNumbers.NO_REGION)))
                .containsExactly("email zoë@example.com");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            Customer ID,Value\\n17,250\\n18,99           ! customer_id ! 17 18
            Name,Value\\nA,17                            ! customer_id ! 17
            auth0|17\\nauth0|18                          ! customer_id ! auth0|17 auth0|18
            Customer ID\\nauth0|17\\nauth0|a|18          !             ! auth0|17 auth0|a|18
            Customer ID\\n="1.234.567"                   !             ! 1.234.567
            Customer ID\\n1\\n2\\n3                      !             ! 1 2 3
            a@x.org\\nb@x.org                            !             ! a@x.org b@x.org
            """)
    void onlyTheIdentifiersAreRead(String sheet, String type, String values) {
        assertThat(content(sheet.replace("\\n", "\n").getBytes(UTF_8), type, DECLARED)
                        .identities())
                .map(named -> named.identity().value())
                .containsExactly(values.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            Name,Customer ID\\nA,17\\nB,25\\nTotal,3     !             ! 4 ! a total
            Name,Customer ID\\nA,17\\nB,25\\nYhteensä,2  !             ! 4 ! a total
            Name,Customer ID\\nA,17\\nB,25\\n,42         !             ! 4 ! a total
            Customer ID,Name\\n1,A\\n2,B\\n3,Total        !             ! 4 ! a total
            Customer ID,Name,Note\\n1,234,Ann,           !             ! 2 ! it has 4 cells
            Street,Customer ID,Note\\nHigh St, 12,17,    !             ! 2 ! it has 4 cells
            Customer ID\\n1.234.567                      !             ! 2 ! a spreadsheet has formatted
            Customer ID;Name\\n12,34,567;A               !             ! 2 ! a spreadsheet has formatted
            Customer ID\\n1 234                          !             ! 2 ! a spreadsheet has formatted
            Customer ID\\n1,234                          !             ! 2 ! it has 2 cells
            Customer ID\\nN/A                            !             ! 2 ! missing value
            Customer ID\\n**C17**                        !             ! 2 ! Markdown
            Name,Customer ID,Age\\n17,42                 !             ! 2 ! it has 2 cells
            Customer ID, March\\nName,Customer ID\\nA,17 !             ! 2 ! second header
            email;name,customer_id\\na@x.org;b,17        !             ! 1 ! more than one of
            type,value,value\\nemail,a@x.org,b@x.org     !             ! 1 ! a second 'type' or 'value'
            email,a@x.org\\nemail,b@x.org                !             ! 1 ! not below a header
            17\\nCustomer ID\\n18                        !             ! 1 ! not below a header
            ,Email\\n17,a@x.org                          !             ! 2 ! no heading
            Email,Value\\na@x.org,17                     ! customer_id ! 1 ! no column does
            Kundennummer\\n17\\n18                       ! customer_id ! 1 ! a heading or a title
            Export 2030\\n17\\n18                        ! customer_id ! 1 ! a heading or a title
            Customer ID\\n17\\n18\\n(2 rows)             !             ! 4 ! a footer
            Customer ID\\n17\\n---\\n18                  !             ! 3 ! missing value
            Customer ID\\n\uff11\uff17                   !             ! 2 ! digits other than
            17;A\\n18;B                                  ! customer_id ! 1 ! semicolon
            """)
    void whatIsAmbiguousRefusesTheFileByLineAndCause(String sheet, String type, int line, String cause) {
        assertThatThrownBy(() -> content(sheet.replace("\\n", "\n").getBytes(UTF_8), type, DECLARED))
                .hasMessageContainingAll("line " + line + ":", cause);
    }

    @Test
    void aHeadingWithDigitsNamesItsDeclaredType() {
        byte[] sheet = "Name;crm365_id\r\nA;17\r\n".getBytes(UTF_8);

        assertThat(content(sheet, null, Set.of("crm365_id")).identities()).hasSize(1);
    }

    @Test
    void whatIsNotReadIsNamed() {
        byte[] sheet = "Open requests\nName,Email\nA,a@example.com\n".getBytes(UTF_8);
        assertThat(content(sheet, null, DECLARED).ignored())
                .containsExactly("line 1, above the header", "column 'Name'");
    }

    @Test
    void aBareListTakesTheGivenTypeAndLosesNoRow() {
        List<NamedIdentity> identities = content("c-a\nc-b\n17\n18".getBytes(UTF_8), "customer_id", DECLARED)
                .identities();
        assertThat(identities).extracting(NamedIdentity::place).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aColumnGivesTheFormatOfDigests() {
        String digest = IdentityFormat.SHA256.apply("a@example.com");
        byte[] sheet = ("type,value,format\nemail," + digest + ",SHA-256\n").getBytes(UTF_8);
        assertThat(content(sheet, null, DECLARED).identities().get(0).identity().format())
                .isEqualTo(IdentityFormat.SHA256);
    }

    @Test
    void everyBadRowIsReportedByItsLineAndNoneIsQuoted() {
        String sheet = """
                type,value,note
                email,good@example.com,"two
                lines"
                email,,
                phone,secret,
                customer_id,1.23457E+15,
                email,secret@example.com secret@example.org,
                email,a@example.com,note,secret@example.com
                customer_id,#N/A,
                email,"secret
                """;
        assertThatThrownBy(() -> read(sheet.getBytes(UTF_8)))
                .hasMessageContainingAll(
                        "7 rows are bad",
                        "line 4: the value is blank",
                        "line 5: its type",
                        "line 6: the value looks like a number",
                        "line 7:",
                        "line 8: it has 4 cells",
                        "line 9:",
                        "line 10: a quotation mark")
                .hasMessageNotContaining("line 2")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|no identities",
                "email|no identities",
                "who,when\\nsecret,today|must name the columns",
                "email,phone\\na@example.com,123|looks like an identity",
                "PK\u0003\u0004\u0000sheet|save the sheet as CSV"
            })
    void aFileThatCannotBeMeantThisWayIsRefused(String sheet, String cause) {
        assertThatThrownBy(() -> read(sheet.replace("\\n", "\n").getBytes(UTF_8)))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret");
    }

    @Test
    void aMillionIdentitiesAreTakenAndOneMoreIsNot() {
        String sheet = "customer_id\n" + "7\n".repeat(ErasureRequestStore.MOST_IDENTITIES);
        assertThat(content(sheet.getBytes(UTF_8), null, DECLARED).identities())
                .hasSize(ErasureRequestStore.MOST_IDENTITIES);
        assertThatThrownBy(() -> read((sheet + "8\n").getBytes(UTF_8))).hasMessageContaining("split it");
    }

    private static List<String> read(byte[] sheet) {
        return texts(content(sheet, null, DECLARED));
    }

    private static IdentityCsv.Content content(byte[] sheet, String type, Set<String> declared) {
        return IdentityCsv.read(sheet, UTF_8, type, declared, PhoneNumbers.NO_REGION);
    }

    private static List<String> texts(IdentityCsv.Content content) {
        return content.identities().stream()
                .map(named -> named.identity().type() + " " + named.identity().value())
                .toList();
    }
}
