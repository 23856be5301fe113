package io.dredge.core.compaction;

import java.util.List;

/** A {@code where} predicate, in no format's terms. A nested column's name is joined with dots. */
public sealed interface Condition {
    /** With no parts, it is true. */
    record All(List<Condition> parts) implements Condition {}

    /** With no parts, it is false. */
    record Any(List<Condition> parts) implements Condition {}

    record Not(Condition part) implements Condition {}

    record Compare(String column, Operator operator, Literal value) implements Condition {}

    record In(String column, List<Literal> values) implements Condition {}

    record IsNull(String column) implements Condition {}

    record StartsWith(String column, String prefix) implements Condition {}

    enum Operator {
        EQUAL,
        NOT_EQUAL,
        LESS,
        AT_MOST,
        GREATER,
        AT_LEAST;

        /** The operator that says the same with the two sides swapped. */
        public Operator mirrored() {
            return switch (this) {
                case LESS -> GREATER;
                case AT_MOST -> AT_LEAST;
                case GREATER -> LESS;
                case AT_LEAST -> AT_MOST;
                case EQUAL, NOT_EQUAL -> this;
            };
        }
    }
}
