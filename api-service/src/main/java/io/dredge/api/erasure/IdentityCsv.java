package io.dredge.api.erasure;

import io.dredge.core.erasure.Identity;
import io.dredge.core.erasure.PhoneNumbers;
import io.dredge.core.erasure.state.NamedIdentity;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.store.erasure.ErasureRequestStore;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the identities in a sheet. One bad row refuses the whole file, and no message quotes a row's cell. */
final class IdentityCsv {
    private static final int MOST_FAULTS_SHOWN = 100;
    private static final String TOTAL = "it looks like a total: remove it, or if it is a person, ";

    record Content(List<NamedIdentity> identities, List<String> ignored) {}

    private final SheetColumns columns;
    private final PhoneNumbers phones;
    private final Map<String, String> types = new HashMap<>();
    private final List<NamedIdentity> identities = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();

    private IdentityCsv(SheetColumns columns, PhoneNumbers phones) {
        this.columns = columns;
        this.phones = phones;
    }

    /** @param type that of a bare list of values */
    static Content read(
            byte[] file, Charset charset, @Nullable String type, Set<String> declared, PhoneNumbers phones) {
        String given = type == null ? null : Identity.typeName(type);
        if (given != null && !declared.contains(given)) {
            throw ErasureRequestService.unknownType("The upload has the type '" + given + "'", declared);
        }
        String text = new String(file, charset).replace("\ufeff", "");
        int damaged = text.replace('\0', '\ufffd').indexOf('\ufffd');
        long line = text.substring(0, damaged + 1).lines().count();
        require(line == 0, line, "it is not text in " + charset + ": save the sheet as CSV UTF-8, or give its charset");
        return new IdentityCsv(new SheetColumns(text, given, declared), phones).read(text);
    }

    static void require(boolean sound, long line, String cause) {
        require(sound, "Nothing was requested, because of line " + line + ": " + cause);
    }

    static void require(boolean sound, String cause) {
        if (!sound) {
            throw bad(cause);
        }
    }

    private static DredgeException bad(String cause) {
        return new DredgeException(ErrorCode.INVALID_CSV, cause);
    }

    private Content read(String text) {
        int unreadable = SheetRow.forEach(text, columns.header.separator(), this::accept);
        if (unreadable > 0) {
            faults.add("line " + unreadable + ": a quotation mark is not closed, or text follows it");
        }
        String count = faults.size() == 1 ? "1 row is bad" : faults.size() + " rows are bad";
        String first = String.join("\n", faults.subList(0, Math.min(faults.size(), MOST_FAULTS_SHOWN)));
        require(faults.isEmpty(), "Nothing was requested, as " + count + ":\n" + first);
        require(!identities.isEmpty(), "The file has no identities");
        columns.values.values().stream().filter(IdentityCsv::takesAnyText).forEach(this::checkEnds);
        return new Content(identities, columns.ignored);
    }

    private boolean accept(SheetRow row) {
        try {
            if (row.line() > columns.header.line()) {
                checkShape(row, columns.header);
                take(row);
            }
        } catch (DredgeException e) {
            faults.add(faults.size() < MOST_FAULTS_SHOWN ? "line " + row.line() + ": " + e.getMessage() : "");
        }
        if (identities.size() + faults.size() > ErasureRequestStore.MOST_IDENTITIES) {
            String cause = "The file has more than " + ErasureRequestStore.MOST_IDENTITIES + " identities: split it";
            throw new DredgeException(ErrorCode.TOO_LARGE, cause);
        }
        return true;
    }

    private void checkShape(SheetRow row, SheetRow header) {
        require(row.cells().stream().noneMatch(SheetValues.TOTAL), TOTAL + "write that word as =\"…\"");
        int width = header.width();
        int cells = row.cells().size();
        // An empty cell too many is what a separator in an earlier cell leaves, and the later cells have then moved.
        boolean more = row.width() > width || (cells > header.cells().size() && row.width() > 1);
        boolean fewer = cells < (columns.format == width - 1 ? width - 1 : width);
        if (more || fewer) {
            throw bad("it has " + cells + (cells == 1 ? " cell" : " cells") + ", and not " + width);
        }
        require(width > 1 || !row.cell(0).contains(";"), "it has a semicolon, which no header makes the separator");
        for (int at = 0; at < width; at++) {
            require(!header.cell(at).isEmpty() || row.cell(at).isEmpty(), "it has a value under no heading");
        }
        columns.values.forEach((at, type) -> {
            boolean again = takesAnyText(type) && row.cells().stream().anyMatch(header.cell(at)::equalsIgnoreCase);
            require(!again || columns.type >= 0, "it is a second header: send one table at a time");
        });
    }

    private void take(SheetRow row) {
        int before = identities.size();
        columns.values.forEach((at, heading) -> {
            if (!row.cell(at).isEmpty()) {
                String type = heading.isEmpty() ? types.computeIfAbsent(row.cell(columns.type), this::typeIn) : heading;
                String value = SheetValues.identifier(type, row.cell(at));
                identities.add(
                        new NamedIdentity(row.line(), Identity.parse(type, value, row.cell(columns.format), phones)));
            }
        });
        require(identities.size() > before, "the value is blank");
    }

    private String typeIn(String cell) {
        return columns.typeNamed(cell).orElseThrow(() -> bad("its type is none of " + columns.declared));
    }

    private void checkEnds(String type) {
        List<NamedIdentity> column = new ArrayList<>(identities);
        column.removeIf(named -> !named.identity().type().equals(type));
        int last = column.size() - 1;
        int line = identities.get(identities.size() - 1).place();
        if (last < 0 || column.get(last).place() != line) {
            return;
        }
        List<String> values =
                column.stream().map(named -> named.identity().value()).toList();
        boolean heading = columns.header.line() == 0 && SheetValues.standsOut(values, 0);
        require(!heading, column.get(0).place(), "it may be a heading or a title: add a header that names the type");
        boolean footer = columns.header.width() == 1 && SheetValues.standsOut(values, last);
        require(!footer, line, "it may be a footer: remove it, or if it is a person, move it up");
        require(!SheetValues.endsInTotal(values), line, TOTAL + "move it up");
    }

    /** A column of addresses or phone numbers refuses a heading, a footer or a total by itself. */
    private static boolean takesAnyText(String type) {
        return !Identity.isEmail(type) && !Identity.isPhone(type);
    }
}
