package io.dredge.rewrite.model;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Where each input row went. Without a sort, the outputs hold the remaining rows in the order of the inputs, so the
 * same answer follows from the row counts and the removed positions alone.
 */
public final class RowMap {
    public static final long NOWHERE = -1;

    private final List<RewriteInput> inputs;
    private final List<Long> inputRows;
    private final long[] inputStarts;
    private final LongUnaryOperator destination;

    /** The operator gives a row's number in the outputs for its number among the remaining rows of the inputs. */
    public RowMap(
            List<RewriteInput> inputs, List<Long> inputRows, List<OutputFile> files, LongUnaryOperator destination) {
        this.inputs = inputs;
        this.inputRows = inputRows;
        this.destination = destination;
        inputStarts = new long[inputs.size() + 1];
        for (int i = 0; i < inputs.size(); i++) {
            inputStarts[i + 1] = inputStarts[i] + keptBefore(i, inputRows.get(i));
        }
        long written = files.stream().mapToLong(OutputFile::rows).sum();
        if (inputStarts[inputs.size()] != written) {
            throw new DredgeException(
                    ErrorCode.CHECK_FAILED,
                    "%d rows were written instead of %d".formatted(written, inputStarts[inputs.size()]));
        }
    }

    /** A row's number among all the rows written, or {@link #NOWHERE} if it was removed or does not exist. */
    public long find(int input, long position) {
        boolean gone = position < 0
                || position >= inputRows.get(input)
                || inputs.get(input).removed().contains((int) position);
        return gone ? NOWHERE : destination.applyAsLong(inputStarts[input] + keptBefore(input, position));
    }

    private long keptBefore(int input, long position) {
        return position - inputs.get(input).removed().rangeCardinality(0, position);
    }
}
