package io.dredge.api.erasure;

import io.dredge.core.erasure.Identity;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.platform.erasure.Named;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads the identities in a sheet. One bad row refuses the whole file, and no message quotes a cell. */
final class IdentityCsv {
    private static final int MOST_FAULTS_SHOWN = 100;
    private static final int MOST_TITLE_ROWS = 10;
    /** How spreadsheets are made to keep an id as text. */
    private static final Pattern AS_TEXT = Pattern.compile("=\"([^\"]*)\"|'(\\d+)");

    private static final Pattern REFORMATTED =
            Pattern.compile("-?\\d(?:[.,]\\d+)?E\\+\\d+|-?\\d+[.,]0{1,2}|-?[1-9]\\d{0,2}(?:[,\\u00a0\\u202f]\\d{3})+");
    private static final Pattern ERROR = Pattern.compile("#(?:N/A|NAME\\?|(?:REF|VALUE|NUM|NULL|DIV/0|SPILL)!|#+)");

    record Content(List<Named> identities, List<String> ignored) {}

    private final SheetText sheet;
    private final Set<String> declared;
    private final Map<String, Optional<String>> types = new HashMap<>();
    private final List<Named> identities = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private final List<String> ignored = new ArrayList<>();
    private final Map<Integer, List<String>> opening = new LinkedHashMap<>();
    private @Nullable SheetColumns columns;
    private long faultCount;

    private IdentityCsv(SheetText sheet, Set<String> declared) {
        this.sheet = sheet;
        this.declared = declared;
    }

    /** @param type that of a bare list of values */
    static Content read(byte[] content, @Nullable String type, Set<String> declared) {
        String given = type == null ? null : Identity.typeName(type);
        if (given != null && !declared.contains(given)) {
            throw Erasures.unknownType("The upload has the type '" + given + "'", declared);
        }
        return new IdentityCsv(SheetText.of(content), declared).read(given);
    }

    private Content read(@Nullable String given) {
        CSVFormat format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(sheet.delimiter())
                .setIgnoreSurroundingSpaces(true)
                .get();
        int line = 1;
        try (CSVParser parser = CSVParser.parse(sheet.text(), format)) {
            for (CSVRecord record : parser) {
                List<String> cells = cells(record);
                if (!cells.isEmpty()) {
                    accept(line, cells, given);
                }
                line = (int) parser.getCurrentLineNumber() + 1;
            }
            readWithoutHeader(given);
        } catch (IOException | UncheckedIOException e) {
            fault(line, "a quotation mark is not closed, or text follows it");
        }
        if (faultCount > 0) {
            throw new DredgeException(
                    ErrorCode.INVALID_CSV,
                    "Nothing was requested, as " + faultCount + (faultCount == 1 ? " row is" : " rows are") + " bad"
                            + (faultCount > faults.size() ? ". The first " + faults.size() : "") + ":\n"
                            + String.join("\n", faults));
        }
        if (identities.isEmpty()) {
            throw new DredgeException(ErrorCode.INVALID_CSV, "The file has no identities");
        }
        return new Content(identities, ignored);
    }

    /** A title may stand above the header. It is reported as unused, and may not look like anyone's identifier. */
    private void accept(int line, List<String> cells, @Nullable String given) {
        if (columns != null) {
            take(line, cells, columns);
            return;
        }
        columns = SheetColumns.namedBy(cells, given, declared).orElse(null);
        if (columns != null) {
            opening.keySet().forEach(title -> ignored.add("line " + title + ", above the header"));
            ignored.addAll(columns.ignored());
            return;
        }
        opening.put(line, cells);
        if (opening.size() > MOST_TITLE_ROWS
                || cells.stream().anyMatch(cell -> cell.contains("@"))
                || SheetColumns.resemblesIdentifier(cells.get(0))) {
            readWithoutHeader(given);
        }
    }

    private void readWithoutHeader(@Nullable String given) {
        if (columns == null && !opening.isEmpty()) {
            SheetColumns implied =
                    SheetColumns.implied(opening.values().iterator().next(), given, declared);
            columns = implied;
            opening.forEach((line, cells) -> take(line, cells, implied));
        }
    }

    /** Without the empty cells at its end, which spreadsheets add freely. */
    private static List<String> cells(CSVRecord record) {
        List<String> cells = new ArrayList<>(record.size());
        record.forEach(cell -> cells.add(Identity.strip(cell)));
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
            cells.remove(cells.size() - 1);
        }
        return cells;
    }

    private void take(int line, List<String> cells, SheetColumns columns) {
        int before = identities.size();
        try {
            if (cells.size() > columns.width()) {
                throw bad("it has " + cells.size() + " cells, but the sheet has columns for " + columns.width());
            }
            columns.values().forEach((at, type) -> {
                if (!cell(cells, at).isEmpty()) {
                    String named = type.isEmpty() ? typeIn(cell(cells, columns.type())) : type;
                    identities.add(new Named(line, identity(named, cell(cells, at), cell(cells, columns.format()))));
                }
            });
            if (identities.size() == before) {
                throw bad("the value is blank");
            }
        } catch (DredgeException e) {
            fault(line, e.getMessage());
        }
        if (identities.size() + faultCount > Erasures.MOST_IDENTITIES) {
            throw new DredgeException(
                    ErrorCode.TOO_LARGE,
                    "The file has more than " + Erasures.MOST_IDENTITIES + " identities: split it");
        }
    }

    private String typeIn(String cell) {
        return types.computeIfAbsent(cell, text -> SheetColumns.typeNamed(text, declared))
                .orElseThrow(() -> bad("its type is none of those that tables declare, " + declared));
    }

    private Identity identity(String type, String cell, String format) {
        Matcher asText = AS_TEXT.matcher(cell);
        String value = !asText.matches() ? cell : asText.group(1) != null ? asText.group(1) : asText.group(2);
        if (!declared.contains(type)) {
            throw bad("it has a value in a column with no identity type");
        }
        if (REFORMATTED.matcher(value).matches() || ERROR.matcher(value).matches()) {
            throw bad(
                    "the spreadsheet has turned the value into a formatted number or an error: format the column as text");
        }
        if (value.indexOf(0xFFFD) >= 0 || (sheet.guessed() && !value.chars().allMatch(IdentityCsv::isWestern))) {
            throw bad("the value has a character that the file's encoding leaves in doubt: save it as CSV in UTF-8");
        }
        Identity identity = Identity.parse(type, value, format);
        return new Identity(type, identity.value(), identity.format(), false);
    }

    /** Text in the Mac's and DOS's old encodings has its accented letters where Windows has signs. */
    private static boolean isWestern(int character) {
        return character < 0x80 || (character >= 0xC0 && character <= 0xFF);
    }

    private void fault(int line, String reason) {
        if (faultCount++ < MOST_FAULTS_SHOWN) {
            faults.add("line " + line + ": " + reason);
        }
    }

    private static String cell(List<String> cells, int at) {
        return at >= 0 && at < cells.size() ? cells.get(at) : "";
    }

    private static DredgeException bad(String reason) {
        return new DredgeException(ErrorCode.INVALID_CSV, reason);
    }
}
