package io.dredge.core.evolution;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type as users write it: {@code long}, {@code decimal(12,2)}, {@code list<string>}, {@code map<string,int>} or
 * {@code struct<city:string>}.
 *
 * @param name {@code list}, {@code map}, {@code struct}, or a primitive in lower case without spaces
 * @param fields a struct's fields, a list's {@code element}, or a map's {@code key} and {@code value}
 */
public record TypeName(String name, Map<String, TypeName> fields) {
    private static final int DEEPEST = 32;
    private static final Pattern NESTED = Pattern.compile("(?is)(list|array|map|struct)\\s*<(.*)>");
    private static final Map<String, String> SQL_SPELLINGS = Map.of(
            "bigint", "long", "integer", "int", "varchar", "string", "real", "float", "timestamp_ntz", "timestamp");

    public static TypeName parse(String text) {
        return parse(text, DEEPEST);
    }

    private static TypeName parse(String text, int depth) {
        if (depth == 0) {
            throw new DredgeException(ErrorCode.TOO_LARGE, "A type may be nested " + DEEPEST + " deep at most");
        }
        Matcher nested = NESTED.matcher(text.strip());
        if (!nested.matches()) {
            String primitive = text.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
            return new TypeName(SQL_SPELLINGS.getOrDefault(primitive, primitive), Map.of());
        }
        String kind = nested.group(1).toLowerCase(Locale.ROOT).replace("array", "list");
        List<String> parts = split(nested.group(2));
        List<String> names = kind.equals("list") ? List.of("element") : List.of("key", "value");
        Map<String, TypeName> fields = new LinkedHashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            String[] field = kind.equals("struct")
                    ? parts.get(i).split(":", 2)
                    : parts.size() == names.size() ? new String[] {names.get(i), parts.get(i)} : new String[0];
            if (field.length != 2 || fields.put(field[0].strip(), parse(field[1], depth - 1)) != null) {
                throw new DredgeException(
                        ErrorCode.INVALID_REQUEST,
                        "'" + text.strip() + "' is not a type: write list<T>, map<K,V> or struct<a:T,b:T>");
            }
        }
        return new TypeName(kind, fields);
    }

    private static List<String> split(String list) {
        List<String> parts = new ArrayList<>();
        int open = 0;
        int start = 0;
        for (int i = 0; i < list.length(); i++) {
            char c = list.charAt(i);
            open += c == '<' || c == '(' ? 1 : c == '>' || c == ')' ? -1 : 0;
            if (c == ',' && open == 0) {
                parts.add(list.substring(start, i));
                start = i + 1;
            }
        }
        parts.add(list.substring(start));
        return parts;
    }
}
