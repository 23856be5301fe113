package io.dredge.core.erasure.state;

/**
 * A reason to ask before an identity's rows are erased from a table.
 *
 * @param key a keyed hash of the request, the table, the identity and the cause
 * @param cause what it has in common with the same doubt about another identity in the table
 * @param rows a confirmation covers no more than these; 0 if the doubt is about the identity and not about single rows
 */
public record ErasureDoubt(String key, String cause, long rows, String text) {
    /** An earlier release stored only the text, which then serves as the key. */
    public static ErasureDoubt ofText(String text) {
        return new ErasureDoubt(text, "", 0, text);
    }
}
