package io.dredge.api.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dredge.core.erasure.IdentityFormat;
import io.dredge.platform.erasure.Named;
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
                "email,zoë@example.com\ncustomer_id,0042"
            })
    void aSheetGivesTheSameIdentitiesHoweverItWasSaved(String sheet) {
        assertThat(read(sheet.getBytes(UTF_8))).containsExactly("email zoë@example.com", "customer_id 0042");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "windows-1252"})
    void theEncodingsThatSpreadsheetsUseAreRead(String encoding) {
        assertThat(read("email\r\nzoë@example.com\r\n".getBytes(Charset.forName(encoding))))
                .containsExactly("email zoë@example.com");
    }

    @Test
    void aHeadingWithDigitsNamesItsDeclaredType() {
        byte[] sheet = "Name;crm365_id\r\nA;17\r\n".getBytes(UTF_8);

        assertThat(IdentityCsv.read(sheet, null, Set.of("crm365_id")).identities())
                .hasSize(1);
    }

    @Test
    void whatIsNotReadIsNamed() {
        byte[] sheet = "Open requests\nName,Email\nA,a@example.com\n".getBytes(UTF_8);
        assertThat(IdentityCsv.read(sheet, null, DECLARED).ignored())
                .containsExactly("line 1, above the header", "column 'Name'");
    }

    @Test
    void aBareListTakesTheGivenTypeAndLosesNoRow() {
        List<Named> identities = IdentityCsv.read("c-a\nc-b\n17\n18".getBytes(UTF_8), "customer_id", DECLARED)
                .identities();
        assertThat(identities).extracting(Named::place).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aColumnGivesTheFormatOfDigests() {
        String digest = IdentityFormat.SHA256.apply("a@example.com");
        byte[] sheet = ("type,value,format\nemail," + digest + ",SHA-256\n").getBytes(UTF_8);
        assertThat(IdentityCsv.read(sheet, null, DECLARED)
                        .identities()
                        .get(0)
                        .identity()
                        .format())
                .isEqualTo(IdentityFormat.SHA256);
    }

    @Test
    void everyBadRowIsReportedByItsLineAndNoneIsQuoted() {
        String sheet = """
                type,value,note
                email,good@example.com,"two
                lines"
                email,
                phone,secret
                customer_id,1.23457E+15
                email,Secret <secret@example.com>
                email,a@example.com,note,secret@example.com
                customer_id,#N/A
                email,"secret
                """;
        assertThatThrownBy(() -> read(sheet.getBytes(UTF_8)))
                .hasMessageContainingAll(
                        "7 rows are bad",
                        "line 4: the value is blank",
                        "line 5: its type",
                        "line 6: the spreadsheet",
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
                "PK\u0003\u0004sheet|workbook"
            })
    void aFileThatCannotBeMeantThisWayIsRefused(String sheet, String cause) {
        assertThatThrownBy(() -> read(sheet.replace("\\n", "\n").getBytes(UTF_8)))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret");
    }

    @Test
    void anAccentInTheMacsOldEncodingIsNotGuessed() {
        byte[] sheet = "email\nzoë@example.com\n".getBytes(Charset.forName("x-MacRoman"));
        assertThatThrownBy(() -> read(sheet)).hasMessageContainingAll("line 2", "UTF-8");
    }

    @Test
    void aMillionIdentitiesAreTakenAndOneMoreIsNot() {
        String sheet = "customer_id\n" + "7\n".repeat(Erasures.MOST_IDENTITIES);
        assertThat(IdentityCsv.read(sheet.getBytes(UTF_8), null, DECLARED).identities())
                .hasSize(Erasures.MOST_IDENTITIES);
        assertThatThrownBy(() -> read((sheet + "8\n").getBytes(UTF_8))).hasMessageContaining("split it");
    }

    private static List<String> read(byte[] sheet) {
        return IdentityCsv.read(sheet, null, DECLARED).identities().stream()
                .map(named -> named.identity().type() + " " + named.identity().value())
                .toList();
    }
}
