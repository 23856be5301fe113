package io.dredge.rewrite;

import io.dredge.rewrite.model.RewriteInput;
import java.util.List;
import java.util.stream.IntStream;

/** Input files, and all rows of each. */
record MergeInputs(List<RewriteInput> inputs, List<List<Row>> contents) {
    List<Row> remaining() {
        return IntStream.range(0, inputs.size())
                .mapToObj(i -> Row.without(contents.get(i), inputs.get(i).removed()))
                .flatMap(List::stream)
                .toList();
    }
}
